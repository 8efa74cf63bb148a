"""How each kind of proposal is shown and corrected. A new kind is a module, a template and a line in `registry`."""

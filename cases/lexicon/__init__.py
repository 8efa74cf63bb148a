"""The trained extractor as an organisation has it: its lexicon, its training, and which one is in use."""

"""The rules that read a narrative in Chinese or English, a module for each subject."""

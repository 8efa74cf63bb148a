"""OSS-CasRel: a BERT tagger of subjects and their objects that also sees words and a domain lexicon."""

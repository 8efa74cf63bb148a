"""Pictures and video: their frames, their times and their scale."""

"""Reports facts about the job, and changes nothing."""

"""Makes a job that was written for a cluster run on this machine."""

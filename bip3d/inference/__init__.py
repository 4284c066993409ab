"""Running a model on scans."""

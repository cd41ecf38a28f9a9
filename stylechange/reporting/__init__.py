"""Text, HTML, CSV and plots, with all the wording that they show."""

"""Measuring whether briefings hold what a model needs: the file of cases, the scoring, and the run."""

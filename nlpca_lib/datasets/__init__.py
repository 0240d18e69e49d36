"""Shipped tables, users' tables, the simulated cohort and NHANES."""

"""Runs the benchmark on Spoke, on a peer and on a baseline, and compares them."""

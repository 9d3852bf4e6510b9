"""Environments for learners, in Gymnasium's and Stable-Baselines3's forms."""

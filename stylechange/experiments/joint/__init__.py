"""The experiments on the joint models: the PAN 2021 leaderboard, and the later editions."""

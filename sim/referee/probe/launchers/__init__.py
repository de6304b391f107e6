"""Runs the user's own command, and hands each job that it launches to the referee.

These files import nothing heavy, since every Python process of the command loads them.
"""

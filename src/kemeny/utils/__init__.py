"""Errors, arrays, time, text, files and compiling: nothing about rankings."""

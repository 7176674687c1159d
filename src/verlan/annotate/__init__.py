"""Treebank projects: pre-annotation, correction layer by layer, double annotation and adjudication.

The method is that of the French Social Media Bank (Seddah et al. 2012, section 5).
"""

"""reoverify"""

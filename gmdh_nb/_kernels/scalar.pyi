from .baseline import walk as walk

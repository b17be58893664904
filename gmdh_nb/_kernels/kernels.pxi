include "vector.pxi"
include "leaders.pxi"
include "walk.pxi"
include "project.pxi"

break STOP(leaf)
continue
backtrace
#: #0  leaf (
#: frames.c:8
#: inlined (
#: frames.c:12
#: large (
#: frames.c:19
#: in dynamic (
#: frames.c:26
#: in crowded (
#: frames.c:33
#: in recursive (
#: in recursive (
#: in recursive (
#: in compare (
#: frames.c:43
#: qsort
#: in main ()
#: frames.c:49
print sink
#: = 0
delete
continue
#: exited normally

break STOP(sum)
break move
break STOP(move)
break STOP(inner)
break STOP(outer)
break STOP(twice)
break STOP(main)
continue
#: sum (count=-1) at
print total
#: = 6
finish
#: Value returned is $2 = 6
continue
#: move (from=..., by=..., step=2 '\002', far=-6, scale=2.5, last=6)
print by
#: = {colour = GREEN, {corner = {x = 3, y = 4}, radius =
#: name = "square\000"}
print from
#: = {x = 10, y = 20}
next
#: return to;
print to
#: = {x = 16, y = 11}
up
print flags
#: = {ready = 1, level = -3, tag = 122 'z', big = -5000000000}
continue
print shadowed
#: "inner"
continue
print shadowed
#: = 1
print squares
#: = {0, 1, 4, 9}
print aligned
#: = 32
print calls
#: = 41
continue
backtrace
#: #0  twice (number=37)
#: scopes (length=4)
#: main ()
print doubled
#: = 74
continue
info locals
#: done = false
print wave
#: = 1.5 + 0i
print counter
#: = 112
print ratio
#: = 2.5
print head.next->value
#: = 2
print grid
#: = {{1, 2, 3}, {4, 5, 6}}
print (enum colour)-2
#: = DARK
print operation
#: = (int (*)(int, ...)) 0x
#: <sum>
whatis done
#: type = volatile _Bool
ptype head.opaque
#: <incomplete type>
ptype move
#: (point, struct shape, char, int64_t, double, int)
info address own
#: is a thread-local variable at offset
continue
#: exited normally

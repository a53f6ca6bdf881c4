# Steps through each instruction of a call of `compare`, and counts those that lose the way to main.
break *compare
continue
delete
up-silently
set $end = $pc
down-silently
set $steps = 0
set $lost = 0
while $pc != $end
  if !$_any_caller_is("main", 30)
    set $lost = $lost + 1
    info line *$pc
  end
  stepi
  set $steps = $steps + 1
end
printf "stepped far: %d, lost: %d.\n", $steps > 100, $lost

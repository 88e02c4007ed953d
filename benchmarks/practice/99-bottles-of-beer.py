b=lambda n:f"{n or'no more'} bottle{'s'*(n!=1)} of beer"
w=" on the wall"
for i in range(99,0,-1):print(f"{b(i)}{w}, {b(i)}.\nTake one down and pass it around, {b(i-1)}{w}.\n")
print(f"No more bottles of beer{w}, {b(0)}.\nGo to the store and buy some more, {b(99)}{w}.")
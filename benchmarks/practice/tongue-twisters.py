w='wood'
c='chuck'
p='Peter Piper picked'
k=' peck of pickled peppers'
s='he sells seash'
print(f"""How much {w} would a {w+c} {c},
If a {w+c} could {c} {w}?
A {w+c} would {c} all the {w} he could {c}
If a {w+c} would {c} {w}.

{p} a{k}.
A{k} {p}.
If {p} a{k},
Where's the{k} {p}?

S{s}ells by the seashore,
The shells she sells are seashells, I'm sure.
So if s{s}ells on the seashore,
Then I'm sure s{s}ore shells.""")
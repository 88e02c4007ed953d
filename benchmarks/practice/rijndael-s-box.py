e=[1]
for i in range(254):p=e[-1];e.append(p^p*2^(283if p>127else 0))
for i in range(256):
 q=e[-e.index(i)]if i else 0
 q^=q<<1^q<<2^q<<3^q<<4
 print(f"{(q^q>>8^99)&255:02x}",end=" "if i%16<15else"\n")
import re
s='1'
for i in range(20):print(s);s=re.sub(r'(.)\1*',lambda m:str(len(m[0]))+m[1],s)
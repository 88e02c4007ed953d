while 1:
 b=m=0;h=[]
 for c in''.join('%-6s'%input()for _ in' '*int(input())):b+=b+(c>'o');m+=m+(c>' ')
 while(b%8191in[x%8191for x in h])<(len(h)<10)<=b:h+=b,;b=(b*2^b//2^b<<6^b>>6)&m
 print(f"Round {len(h)}: {b and['giveup','repetition'][b%8191in[x%8191for x in h]]or'empty'}, {max(map(int.bit_count,h+[b]))*100//m.bit_count()} percent maximum-fill")
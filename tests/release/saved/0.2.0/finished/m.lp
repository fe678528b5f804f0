\* cfl *\
Minimize
cost: 1 w0
 + 1 w1
 + 1 w2
 + 1 z0
 + 1 z1
 + 2 z2
Subject To
cover0: w0 + w2 >= 1
cover1: w1 + w2 >= 1
link0: w0 - z1 <= 0
link1: w1 - z0 <= 0
link2: w2 - z2 <= 0
Binaries
w0
w1
w2
z0
z1
z2
End

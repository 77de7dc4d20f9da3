# Each kernel's ratio as a bar from 1. page.py puts the data in $ratios.
set terminal svg size 720,(|$ratios| * 15 + 70) font "sans-serif,11" noenhanced background "white"
set logscale x 2
set xrange [0.5:32]
set yrange [-1:|$ratios|]
set xtics ("0.5" 0.5, "1" 1, "2" 2, "4" 4, "8" 8, "16" 16, "32" 32) nomirror
set ytics scale 0
set xlabel "Times as fast as the faster of PoCL and Intel's runtime"
set border 1
set grid xtics
unset key
plot $ratios using 2:0:(1):2:($0 - 0.35):($0 + 0.35):($2 < 1 ? 0xc0504d : 0x3b6ea5):ytic(1) \
  with boxxyerror fill solid linecolor rgb variable

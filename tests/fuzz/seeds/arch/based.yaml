base: small.yaml
title: "A small one"
aliases: [a, b]
schedulers: 2
policy: gto
clock_mhz: 1.2e3

workloads: [tiny.wfk, chain]
sweep: {sms: [4, 1..3], scale: 0..2+0.5, policy: [lrr, gto]}
derive: {n: floor(scale) - 1, policy2: "n > 0 ? 'a' : policy"}
where: area_mm2 < 900
search: {min: [time_us * area_mm2, l2_kib], max: ipc, subject_to: power_w <= 400 and policy2 != 'lrr', budget: 9, batch: 4, seed: 2}

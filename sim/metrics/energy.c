// The board's energy: static power by area over the run's time, plus a price for each event that the engine counted.
// Prices are picojoules on an H100 at its reference clock, read off tests/validation/power. Other machines scale them:
// by energy_scale for the process, by the square of the voltage that their clock needs, and by the size of their
// caches and die. Only +, *, / and sqrt are used, so the result is the same on every host.
#include "sim/metrics/energy.h"

#include "sim/machine/area.h"
#include <math.h>

// A warp instruction with all lanes active, beyond its issue. For a memory instruction: its addresses and registers.
static const double warp_pj[CLASS_COUNT] = {
    [CLASS_FP32] = 345,         [CLASS_INT] = 335,           [CLASS_IMUL] = 340,          [CLASS_IMUL_ADD] = 335,
    [CLASS_SHIFT] = 335,        [CLASS_COMPARE] = 335,       [CLASS_FP16] = 680,          [CLASS_FP64] = 960,
    [CLASS_SFU] = 595,          [CLASS_CONVERT64] = 595,     [CLASS_CONSTANT] = 250,      [CLASS_SHUFFLE] = 750,
    [CLASS_SHARED_LOAD] = 250,  [CLASS_SHARED_STORE] = 250,  [CLASS_SHARED_ATOMIC] = 250, [CLASS_GLOBAL_LOAD] = 250,
    [CLASS_GLOBAL_STORE] = 250, [CLASS_GLOBAL_ATOMIC] = 250, [CLASS_LOCAL_LOAD] = 250,    [CLASS_LOCAL_STORE] = 250};
static const double ISSUE_PJ = 45, IDLE_LANE_SHARE = 0.1, TENSOR_MULTIPLY_PJ = 2.4, OCCUPIED_SM_CYCLE_PJ = 4;
static const double WAVEFRONT_PJ = 325, L1_SECTOR_PJ = 190, L2_READ_SECTOR_PJ = 1370, L2_WRITE_SECTOR_PJ = 1700;

// The sizes at which those prices hold.
static const double PRICED_L1_KIB = 256, PRICED_L2_KIB = 51200, PRICED_DIE_MM2 = 673;

// Estimates: the part of the voltage that follows the clock, and the part of static power that drives clock trees.
static const double VOLTAGE_SLOPE = 0.4, CLOCK_TREE_SHARE = 0.4;

static double instructions_pj(const Counters *counted) {
  double pj = 0;
  for (Class kind = 0; kind < CLASS_COUNT; kind++) {
    double issued = (double)counted->class_instructions[kind], busy = (double)counted->class_lanes[kind] / WARP_LANES;
    pj += ISSUE_PJ * issued + warp_pj[kind] * (busy + IDLE_LANE_SHARE * (issued - busy));
  }
  return pj;
}

// Wires grow with the side of an array, and take half of an access's energy.
static double l1_size_factor(int64_t kib) { return (1 + sqrt((double)kib / PRICED_L1_KIB)) / 2; }

// A lookup reads the tags of all ways. These are guesses at their part of a sector's price, with the usual ways.
static const double L1_TAGS_SHARE = 0.1, L2_TAGS_SHARE = 0.05;

static double ways_factor(int64_t ways, int64_t usual_ways, double tags_share) {
  return 1 + tags_share * (double)(ways - usual_ways) / (double)usual_ways;
}

static double l1_pj(const Machine *machine, const Counters *counted) {
  double shared = WAVEFRONT_PJ * (double)counted->shared_wavefronts;
  double cache = L1_SECTOR_PJ * (double)(counted->l1_load_sectors + counted->l1_store_sectors);
  return shared * l1_size_factor(machine->l1_unified ? machine->l1_kib : machine->shared_kib) +
         cache * l1_size_factor(machine->l1_kib) * ways_factor(machine->l1_ways, USUAL_L1_WAYS, L1_TAGS_SHARE);
}

// A sector crosses the cache's arrays and the die. What comes from DRAM is first written to L2.
static double l2_pj(const Machine *machine, const Counters *counted, double area) {
  double written = (double)counted->l2_write_sectors + (double)counted->dram_read_bytes / SECTOR_BYTES;
  double size_factor = (sqrt((double)machine->l2_kib / PRICED_L2_KIB) + sqrt(area / PRICED_DIE_MM2)) / 2;
  return (L2_READ_SECTOR_PJ * (double)counted->l2_read_sectors + L2_WRITE_SECTOR_PJ * written) * size_factor *
         ways_factor(machine->l2_ways, USUAL_L2_WAYS, L2_TAGS_SHARE);
}

// At `speed` times the reference clock, relative to the voltage there.
static double voltage_at(double speed) { return 1 + VOLTAGE_SLOPE * (speed - 1); }

// What that speed does to static power.
static double static_factor(double speed) {
  double voltage = voltage_at(speed);
  return voltage * (1 - CLOCK_TREE_SHARE + CLOCK_TREE_SHARE * speed * voltage);
}

double energy_uj(const Machine *machine, const Result *result) {
  const Counters *counted = &result->counters;
  double area = area_mm2(machine), l2_area = l2_domain_mm2(machine);
  double speed = machine->clock_mhz / machine->reference_clock_mhz, l2_speed = machine_l2_speed(machine);
  double voltage = voltage_at(speed), l2_voltage = voltage_at(l2_speed);
  double static_w =
      machine->static_w_per_mm2 * ((area - l2_area) * static_factor(speed) + l2_area * static_factor(l2_speed));
  double sms_pj = instructions_pj(counted) + TENSOR_MULTIPLY_PJ * result->unit_work[UNIT_tensor] +
                  l1_pj(machine, counted) + OCCUPIED_SM_CYCLE_PJ * (double)result->sm_cycles;
  double die_pj =
      machine->energy_scale * (sms_pj * voltage * voltage + l2_pj(machine, counted, area) * l2_voltage * l2_voltage);
  double dram_pj = machine->dram_pj_per_byte * (double)(counted->dram_read_bytes + counted->dram_write_bytes);
  return static_w * (double)result->cycles / machine->clock_mhz + (die_pj + dram_pj) / 1e6;
}

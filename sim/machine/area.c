// Die area as a sum over the parts of a machine. Each part has a size in millions of transistors of average density,
// and the process turns that into area. The memory interface is mostly pads and analogue circuits, which do not shrink
// with the process, so it is priced by bandwidth.
// docs/model/energy-and-area.md has the sources, and prices.def says which parameters have a price.
#include "sim/machine/area.h"

#include "sim/base/bits.h"
#include "sim/kernel/kernel.h"
#include <math.h>

// These began as guesses and were fitted together to 14 dies. Only their sums are known.
static const double FP32_LANE = 0.73;
static const double FP64_LANE = 0.5;
static const double SFU_LANE = 0.5;
static const double INT_LANE = 0.11;
static const double TENSOR_LANE = 0.036;
static const double SM_MEMORY_KIB = 0.09; // registers, L1 and shared memory
static const double SCHEDULER = 2.4;
static const double DISPATCH_PORT = 2.5;
static const double SLOT = 0.136;         // for one resident warp or block
static const double SM_PATH_BYTE = 0.095; // for each byte per cycle of addresses, L1 data and crossbar
static const double SM_REST = 6.96;       // texture units, control
static const double L2_KIB = 0.197;
static const double L2_PATH_BYTE = 0.17; // for each byte per L2 cycle that the slices read
static const double CHIP_REST = 210;     // front end, host link, video

// Parts that are too small to show in the size of a die. All but DRAM_CHANNEL are guesses.
static const double DRAM_CHANNEL = 3;         // its controller, after McPAT's model of one with 64 pins
static const double WIDEST_CHANNEL_GBPS = 64; // that DRAM_CHANNEL serves
static const double L2_SLICE = 1.5;           // its control, queues and atomic unit
static const double CLUSTER_PORT = 1;         // in the crossbar, also for a cluster that has no SMs
static const double CLUSTER_REST = 8;         // hands out blocks and merges requests
static const double LINK_BYTE = 0.01;         // for each byte per L2 cycle of a cluster's links, or between L2's halves
static const double REGISTER_PORT = 0.2;      // delivers one operand of a warp per cycle
static const double TAG_BANK = 0.2;           // of L1
static const double WAY = 0.01;               // reads and compares a tag; TAG_BANK and L2_SLICE include the usual ways

// What a fully connected SM adds. Both are guesses.
static const double CROSSPOINT = 0.05;   // joins a register port to an operand bus: 1,024 bits, at 50 transistors each
static const double WARP_SELECT = 0.034; // lets one more scheduler choose a warp: a quarter of a SLOT
enum { OPERAND_BUSES = 4 };              // of a dispatch port: three sources and a result
static const double BANKS_SHARE = 0.5;   // of the size of a byte of L1's data path

// Guesses at the bytes of an entry of each queue or buffer. They cost what the SM's other memory does.
enum {
  REQUEST_BYTES = 8,      // a line in flight: its address and where it goes
  LDST_ENTRY_BYTES = 384, // an address of 8 bytes and a word for each lane
  WGMMA_ENTRY_BYTES = 32,
  TMA_ENTRY_BYTES = 128,
  REUSE_BYTES = 768 // three operands of 8 bytes for each lane
};

// Where 0 means no limit, it is priced as a generous real size.
enum { IDEAL_REGISTER_BANKS = 8, IDEAL_CODE_KIB = 32, IDEAL_CLUSTER_CODE_KIB = 128, IDEAL_CLUSTER_LINK_BYTES = 720 };

static double or_ideal(double amount, double ideal) { return amount > 0 ? amount : ideal; }

// Lanes that share a lender's operand paths add only their own logic.
static double own_lanes(int64_t lanes, int64_t lender) { return (double)lanes * (lender == LENDER_NONE ? 1 : 0.5); }

static double arithmetic_size(const Machine *m) {
  double narrow_multipliers = own_lanes(m->imul_lanes, m->imul_shares) + own_lanes(m->fp16_lanes, m->fp16_shares);
  double integer = own_lanes(m->int_lanes, m->int_shares) + own_lanes(m->shift_lanes, m->shift_shares) +
                   own_lanes(m->compare_lanes, m->compare_shares);
  // The uniform datapath computes once for a warp. A lane that only moves data is guessed to be as large as an adder.
  integer += (double)m->uniform_lanes / WARP_LANES + (double)(m->constant_lanes + m->shuffle_lanes);
  double size = FP32_LANE * ((double)m->fp32_lanes + narrow_multipliers / 2) + INT_LANE * integer +
                FP64_LANE * (double)m->fp64_lanes + SFU_LANE * (double)m->sfu_lanes +
                TENSOR_LANE * (double)m->tensor_lanes / m->tensor_counted_share;
  return size * (double)m->issue_period; // a lane on a double clock is about as large as two without
}

static double sm_memory_kib(const Machine *m) {
  int64_t scheduler_bytes =
      LDST_ENTRY_BYTES * m->ldst_queue + WGMMA_ENTRY_BYTES * m->wgmma_queue + REUSE_BYTES * m->operand_reuse;
  int64_t requests = m->loads_in_flight + m->stores_in_flight + m->tma_lines_in_flight;
  int64_t bytes = 4 * m->registers_per_sm + m->schedulers * scheduler_bytes + REQUEST_BYTES * requests +
                  TMA_ENTRY_BYTES * m->tma_queue;
  return (double)bytes / 1024 + (double)(m->l1_kib + (m->l1_unified ? 0 : m->shared_kib)) +
         or_ideal((double)m->code_cache_kib, IDEAL_CODE_KIB);
}

// In a fully connected SM, a scheduler also reaches the warps and the register ports of each other scheduler.
static double scheduler_size(const Machine *m) {
  double register_ports = or_ideal((double)m->register_banks, IDEAL_REGISTER_BANKS) * (double)m->bank_ports;
  double warps = (double)m->threads_per_sm / WARP_LANES / (double)m->schedulers;
  double connection = CROSSPOINT * register_ports * OPERAND_BUSES * (double)m->dispatch_width + WARP_SELECT * warps;
  return SCHEDULER + DISPATCH_PORT * (double)m->dispatch_width + REGISTER_PORT * register_ports +
         connection * (machine_sub_core_schedulers(m) - 1);
}

static double sm_size(const Machine *m) {
  double slots = (double)m->threads_per_sm / WARP_LANES + (double)m->blocks_per_sm;
  int64_t link_bytes = m->crossbar_bytes_per_clock + m->crossbar_write_bytes_per_clock;
  double path_bytes = (double)(4 * m->ldst_lanes + m->l1_bytes_per_clock + link_bytes);
  path_bytes += BANKS_SHARE * (double)(machine_bank_bytes(m) - m->l1_bytes_per_clock);
  double tag_bank = TAG_BANK + WAY * (double)(m->l1_ways - USUAL_L1_WAYS);
  return arithmetic_size(m) + SM_MEMORY_KIB * sm_memory_kib(m) + (double)m->schedulers * scheduler_size(m) +
         SLOT * slots + SM_PATH_BYTE * path_bytes + tag_bank * (double)m->l1_tags_per_clock + SM_REST;
}

static double filled_clusters(const Machine *m) {
  return (double)min64((uint64_t)m->clusters, divide_up((uint64_t)m->sms, SMS_DEALT));
}

// The crossbar and L2. Bandwidth that comes from a clock above the arch's own takes the area that it would as width.
static double l2_domain_size(const Machine *m) {
  double cluster_bytes = or_ideal((double)m->cluster_read_bytes_per_clock, IDEAL_CLUSTER_LINK_BYTES) +
                         or_ideal((double)m->cluster_write_bytes_per_clock, IDEAL_CLUSTER_LINK_BYTES);
  double twin_bytes = m->l2_partitions > 1 ? or_ideal(m->l2_link_bytes_per_clock, m->l2_bytes_per_clock) : 0;
  double slice = L2_SLICE + L2_PATH_BYTE * m->l2_bytes_per_clock + LINK_BYTE * twin_bytes +
                 WAY * (double)(m->l2_ways - USUAL_L2_WAYS);
  double paths = (double)m->l2_slices * slice + CLUSTER_PORT * (double)m->clusters +
                 LINK_BYTE * filled_clusters(m) * cluster_bytes;
  return L2_KIB * (double)m->l2_kib + paths * fmax(1, machine_l2_speed(m));
}

double l2_domain_mm2(const Machine *machine) { return l2_domain_size(machine) / machine->transistor_density; }

// A channel that is wider than any real one must order more requests per cycle, which grows with the square.
static double dram_controllers_size(const Machine *machine) {
  double width = fmax(machine->dram_gbps / (double)machine->dram_channels / WIDEST_CHANNEL_GBPS, 1);
  return DRAM_CHANNEL * (double)machine->dram_channels * width * width;
}

double area_mm2(const Machine *machine) {
  double cluster = CLUSTER_REST + SM_MEMORY_KIB * or_ideal((double)machine->cluster_code_kib, IDEAL_CLUSTER_CODE_KIB);
  double size = (double)machine->sms * sm_size(machine) + filled_clusters(machine) * cluster + l2_domain_size(machine) +
                dram_controllers_size(machine) + CHIP_REST;
  return size / machine->transistor_density + machine->dram_gbps * machine->dram_mm2_per_gbps;
}

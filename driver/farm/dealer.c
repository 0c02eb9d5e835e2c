// Two things tie a row to a rank:
//   - Its workload. If the job has traces, the open rows lie in a pile for each workload. A rank stays with its pile,
//     goes on to those whose traces it has had, and only then loads another.
//   - Its simulation. A row whose simulation another rank has is kept for that rank (sharing/owners.h).
// Grants shrink towards the end, so that all ranks finish together.
#include "driver/farm/dealer.h"

#include "driver/farm/range_queue.h"
#include "driver/farm/sharing/owners.h"
#include "driver/farm/stretch.h"
#include "driver/process/clock.h"
#include "sim/base/bits.h"

static const double DEALING_SECONDS = 0.02; // after which a grant goes out as it is
enum {
  SHARING_ROWS = 2048,  // that may come with any simulation, since they cost next to nothing
  KEPT_LIMIT = 1 << 22, // rows that wait for their ranks; then no more are looked at
};

typedef struct {
  RangeQueue rows;
  uint32_t ranks; // that take from it
} Pile;

typedef struct {
  Pile *pile;      // from which it took last, or NULL
  RangeQueue kept; // rows whose simulations it has
} Seat;

struct Dealer {
  const Work *work;
  Arena *arena;
  Pile *piles; // one for each workload, or one for all
  uint32_t pile_count;
  uint64_t open_rows; // in the piles
  uint64_t kept_rows; // for the ranks
  Seat *seats;        // for each rank
  Map has_had;        // by rank and pile, whether the rank has taken from it
  bool shares;        // among several ranks
  Owners owners;
};

Dealer *dealer_start(const Work *work, int ranks) {
  const Inputs *inputs = &work->space->inputs;
  Arena *arena = work->space->job->arena;
  Dealer *dealer = arena_alloc(arena, 1, sizeof *dealer);
  *dealer = (Dealer){.work = work,
                     .arena = arena,
                     .pile_count = inputs->shelf ? (uint32_t)inputs->workloads.count : 1,
                     .seats = arena_alloc(arena, (size_t)ranks, sizeof(Seat)),
                     .shares = work->memo && ranks > 1,
                     .owners = owners_start(work->space, work->shard, ranks)};
  dealer->piles = arena_alloc(arena, dealer->pile_count, sizeof(Pile));
  return dealer;
}

void dealer_free(Dealer *dealer) {
  if (dealer) owners_free(&dealer->owners);
}

static void pile_up(Dealer *dealer, Range rows, void (*add)(Arena *, RangeQueue *, Range)) {
  dealer->open_rows += rows.count;
  if (dealer->pile_count == 1) add(dealer->arena, &dealer->piles->rows, rows);
  while (dealer->pile_count > 1 && rows.count) {
    Stretch stretch = stretch_take(dealer->work->space, dealer->work->shard, &rows);
    add(dealer->arena, &dealer->piles[stretch.workload].rows, stretch.rows);
  }
}

void dealer_open(Dealer *dealer, Range rows) { pile_up(dealer, rows, range_queue_add); }

void dealer_reopen(Dealer *dealer, Range rows) {
  if (dealer->shares) owners_release(&dealer->owners, rows);
  pile_up(dealer, rows, range_queue_add_in_front);
}

static void move_seat(Seat *seat, Pile *pile) {
  if (seat->pile) seat->pile->ranks--;
  if (pile) pile->ranks++;
  seat->pile = pile;
}

void dealer_dismiss(Dealer *dealer, int rank) {
  Seat *seat = &dealer->seats[rank];
  dealer->kept_rows -= seat->kept.rows;
  while (seat->kept.rows) dealer_open(dealer, range_queue_take(&seat->kept, UINT64_MAX));
  move_seat(seat, NULL);
}

static uint64_t key_of_pile(int rank, uint32_t number) { return (uint64_t)rank << 32 | number; }

static bool needs_no_loading(const Dealer *dealer, int rank, uint32_t number) {
  const Inputs *inputs = &dealer->work->space->inputs;
  return map_get(&dealer->has_had, key_of_pile(rank, number)) ||
         shelf_was_checked_by(inputs->shelf, &inputs->workloads.items[number], rank);
}

// Of those that it must load, the one with the most rows for each rank. Among equals that is the last, which the rank
// that has it would reach last.
static uint32_t choose_pile(const Dealer *dealer, int rank) {
  uint32_t choice = 0;
  double most = 0;
  for (uint32_t number = 0; number < dealer->pile_count; number++) {
    const Pile *pile = &dealer->piles[number];
    if (!pile->rows.rows) continue;
    if (needs_no_loading(dealer, rank, number)) return number;
    double share = (double)pile->rows.rows / (pile->ranks + 1);
    if (share < most) continue;
    choice = number;
    most = share;
  }
  return choice;
}

// A grant while it is made.
typedef struct {
  int rank;
  Demand room;
  Grant *grant;
} Deal;

// NULL if there is nothing for the rank. A rank is not made to load a trace only to fill up a grant.
static RangeQueue *next_source(Dealer *dealer, const Deal *deal) {
  Seat *seat = &dealer->seats[deal->rank];
  if (seat->kept.rows) return &seat->kept;
  if (!dealer->open_rows || dealer->kept_rows >= KEPT_LIMIT) return NULL;
  if (seat->pile && seat->pile->rows.rows) return &seat->pile->rows;
  uint32_t number = choose_pile(dealer, deal->rank);
  if (deal->grant->count && !needs_no_loading(dealer, deal->rank, number)) return NULL;
  *map_slot(dealer->arena, &dealer->has_had, key_of_pile(deal->rank, number)) = true;
  move_seat(seat, &dealer->piles[number]);
  return &seat->pile->rows;
}

static Range take(Dealer *dealer, const Deal *deal, RangeQueue *source, uint64_t most) {
  Range rows = range_queue_take(source, most);
  *(source == &dealer->seats[deal->rank].kept ? &dealer->kept_rows : &dealer->open_rows) -= rows.count;
  return rows;
}

static void grant_rows(Deal *deal, Range rows) {
  Grant *grant = deal->grant;
  Range *last = grant->count ? &grant->ranges[grant->count - 1] : NULL;
  if (last && last->first + last->count == rows.first)
    last->count += rows.count;
  else
    grant->ranges[grant->count++] = rows;
  deal->room.points -= rows.count;
}

// False if the next row is a new simulation, and the rank has all that it wants of those.
static bool deal_row(Dealer *dealer, Deal *deal, RangeQueue *source) {
  int owner = owners_find(&dealer->owners, range_queue_front(source).first);
  if (owner == OWNER_NONE && !deal->room.simulations) return false;
  Range row = take(dealer, deal, source, 1);
  if (owner == OWNER_NONE) {
    owners_claim(&dealer->owners, row.first, deal->rank);
    deal->room.simulations--;
  }
  if (owner < 0 || owner == deal->rank) {
    grant_rows(deal, row);
  } else {
    range_queue_add(dealer->arena, &dealer->seats[owner].kept, row);
    dealer->kept_rows++;
  }
  return true;
}

void dealer_deal(Dealer *dealer, int rank, Demand wanted, int members, Grant *grant) {
  uint64_t fair = max64(1, divide_up(dealer->open_rows, (uint64_t)members));
  Deal deal = {rank, {min64(wanted.points, fair), min64(wanted.simulations, fair)}, grant};
  if (dealer->shares) deal.room.points = wanted.simulations ? max64(wanted.points, SHARING_ROWS) : wanted.points;
  double until = clock_seconds() + DEALING_SECONDS;
  RangeQueue *source;
  while (deal.room.points && grant->count < GRANT_RANGE_LIMIT && (source = next_source(dealer, &deal))) {
    if (!dealer->shares)
      grant_rows(&deal, take(dealer, &deal, source, deal.room.points));
    else if (!deal_row(dealer, &deal, source) || clock_seconds() > until)
      return;
  }
}

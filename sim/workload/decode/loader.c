// Decides which launches of a list are read, and what a fault in one of them means.
#include "sim/workload/decode/loader.h"

#include "sim/io/temporary.h"

void loader_close_files(Loader *loader) {
  text_close(&loader->lines);
  byte_source_close(&loader->bytes);
}

// A packed file keeps the hash that the trace has when this launch is the last one chosen.
static bool store_hash_so_far(Loader *loader) {
  Decoder *decoder = &loader->decoder;
  char hex[SHA256_HEX_SIZE];
  if (!sha256_so_far(&loader->hash, hex)) return error_memory(loader->error);
  decoder->launches.items[decoder->launches.count - 1].sha256_so_far = store_append(&decoder->store, hex, sizeof hex);
  return true;
}

static bool pass_over_fault(Loader *loader) {
  static const char mark[] = "unreadable";
  if (!loader->faulty_launches++) loader->first_fault = arena_printf(&loader->own, "%s", loader->error->message);
  sha256_add(&loader->hash, mark, sizeof mark);
  return decoder_skip_launch(&loader->decoder, loader->error);
}

// A launch that is not chosen keeps these too: its copies go to the next that is, and its pages have their numbers.
static void store_copies_and_pages(Loader *loader) {
  Decoder *decoder = &loader->decoder;
  Addresses *addresses = &decoder->addresses;
  StoredLaunch *launch = &decoder->launches.items[decoder->launches.count - 1];
  launch->copy_count = loader->copies.count;
  launch->new_page_count = addresses->new_pages.count;
  launch->broken_copy_line = loader->broken_copy_line;
  if (launch->copy_count)
    launch->copies = store_append(&decoder->store, loader->copies.items, launch->copy_count * sizeof(HostCopy));
  if (launch->new_page_count)
    launch->new_pages =
        store_append(&decoder->store, addresses->new_pages.items, launch->new_page_count * sizeof(uint64_t));
  loader->copies.count = addresses->new_pages.count = loader->broken_copy_line = 0;
}

bool loader_complete_launch(Loader *loader) {
  store_copies_and_pages(loader);
  return loader->decoder.store.file < 0 || store_hash_so_far(loader);
}

// A packed file lacks the launches that are not chosen, which makes it another workload. Their copies and pages wait
// for the next launch that is.
static bool leave_out(Loader *loader) {
  static const char mark[] = "left out";
  sha256_add(&loader->hash, mark, sizeof mark);
  return true;
}

static bool blame_launch(Error *error, size_t number) {
  if (number > 1) error_append(error, " (launch %zu; --launches or a job's 'launches' can leave it out)", number);
  return false;
}

bool loader_add_launch(Loader *loader, LaunchReader *read, const void *context) {
  Decoder *decoder = &loader->decoder;
  if (decoder->launches.count >= choice_last(decoder->choice)) return decoder_skip_launch(decoder, loader->error);
  size_t number = decoder->launches.count + 1;
  bool is_chosen = decoder_is_chosen(decoder);
  bool ok = read(loader, context);
  loader_close_files(loader);
  if (!ok && loader->error->out_of_memory) return false;
  if (!ok && is_chosen) return blame_launch(loader->error, number);
  if (!ok && !pass_over_fault(loader)) return false;
  bool is_packing = decoder->store.file >= 0;
  if (is_packing && !is_chosen) return leave_out(loader);
  return loader_complete_launch(loader);
}

int loader_temporary_file(Loader *loader) {
  if (loader->temporary < 0) loader->temporary = temporary_open(temporary_folder());
  return loader->temporary;
}

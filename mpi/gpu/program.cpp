#include "mpi/gpu/program.hpp"

#include <bit>
#include <unordered_map>
#include <vector>

namespace weft::gpu {
namespace {

Word bits_of(const Loop& loop) { return loop.offset | loop.stride | loop.block; }

Loop loop_of(const Layout& layout, Word list) {
  return {static_cast<Word>(layout.offset), layout.count != 1 ? static_cast<Word>(layout.stride) : 0, layout.block,
          list};
}

class Writer {
 public:
  // Returns where the sequence starts. One that several loops share is written once.
  Word write(const Sequence& sequence) {
    if (const auto known = written_.find(&sequence); known != written_.end()) return known->second;
    std::vector<Loop> parts;
    parts.reserve(sequence.parts.size());
    for (const Layout& part : sequence.parts) parts.push_back(loop_of(part, part.sequence ? write(*part.sequence) : 0));
    const Word start = words.size();
    if (sequence.form == Sequence::Form::equal_runs) {
      words.insert(words.end(), {sequence.offsets.size(), sequence.run_bytes});
      bits |= sequence.run_bytes;
      for (const std::ptrdiff_t offset : sequence.offsets) bits |= words.emplace_back(offset);
      return written_[&sequence] = start;
    }
    for (std::size_t run = 0; run < sequence.offsets.size(); ++run) {
      parts.push_back(loop_of(Layout::run(sequence.offsets[run], sequence.starts[run + 1] - sequence.starts[run]), 0));
    }
    words.insert(words.end(), {parts.size(), 0});
    words.insert(words.end(), sequence.starts.begin(), sequence.starts.end() - 1);
    for (const Loop& part : parts) {
      words.insert(words.end(), {part.offset, part.stride, part.block, part.list});
      bits |= bits_of(part);
    }
    return written_[&sequence] = start;
  }

  std::vector<Word> words{0};  // no sequence starts at 0
  Word bits = 0;

 private:
  std::unordered_map<const Sequence*, Word> written_;
};

}  // namespace

// It lasts as long as its sequence. Those on other GPUs follow it.
class Program : public Object {
 public:
  Program(cuda::Context& its_context, const Sequence& sequence) : context(its_context), next(sequence.on_gpus) {
    Writer writer;
    start = writer.write(sequence);
    bits = writer.bits;
    const std::size_t bytes = writer.words.size() * sizeof(Word);
    words = context.allocate(bytes);
    context.copy(cuda::Queue::in, words, writer.words.data(), bytes);
    context.finish(cuda::Queue::in);
  }
  ~Program() override { context.free(words); }

  cuda::Context& context;
  Ref<Program> next;
  std::byte* words;
  Word start;
  Word bits;
};

Side side_of(cuda::Context& context, const Buffer& buffer, std::size_t offset, std::size_t bytes) {
  if (buffer.is_dense()) return run_at(buffer.start() + offset);
  const Layout& layout = offset + bytes <= buffer.type()->size ? buffer.type()->layout : buffer.type()->items;
  Side side{.base = cuda::address_of(buffer.base()), .skip = offset, .loop = loop_of(layout, 0)};
  if (!layout.sequence) return side;
  Sequence& sequence = *layout.sequence;
  const Program* program = sequence.on_gpus.get();
  while (program != nullptr && &program->context != &context) program = program->next.get();
  if (program == nullptr) program = (sequence.on_gpus = make_ref<Program>(context, sequence)).get();
  side.loop.list = program->start;
  side.program = reinterpret_cast<const Word*>(program->words);
  side.program_bits = program->bits;
  return side;
}

Word widest_item(const Side& one, const Side& other, std::size_t bytes) {
  Word bits = bytes | sizeof(Wide);
  for (const Side* side : {&one, &other}) {
    bits |= side->base | side->skip | side->program_bits | (side->is_run() ? 0 : bits_of(side->loop));
  }
  return Word{1} << std::countr_zero(bits);
}

}  // namespace weft::gpu

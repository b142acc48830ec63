#include "tools/report/messages.hpp"

#include <algorithm>
#include <tuple>

namespace weft::recording {
namespace {

using journal::Kind;

struct End {
  // Messages that agree in these match in the order of their sending, so none has to carry a number.
  auto channel() const { return std::tie(sender, contact->context, contact->tag, contact->bytes); }

  int sender;
  const Contact* contact;
  std::size_t message;
};

void pair_up(std::vector<End>& sends, std::vector<End>& matches, std::vector<Message>& messages) {
  for (std::vector<End>* ends : {&sends, &matches}) std::ranges::stable_sort(*ends, {}, &End::channel);
  auto match = matches.begin();
  for (const End& send : sends) {
    while (match != matches.end() && match->channel() < send.channel()) ++match;
    if (match != matches.end() && match->channel() == send.channel()) messages[send.message].match = match++->contact;
  }
}

}  // namespace

std::vector<Message> pair_messages(const Recording& recording) {
  std::vector<Message> messages;
  std::vector<std::vector<End>> sends_to(recording.ranks.size());
  for (int rank = 0; rank < std::ssize(recording.ranks); ++rank) {
    for (const Contact& contact : recording.ranks[rank].contacts) {
      if (contact.kind != Kind::send && contact.kind != Kind::send_and_await_match) continue;
      sends_to[contact.peer].push_back({rank, &contact, messages.size()});
      messages.push_back({rank, contact.peer, &contact, nullptr});
    }
  }
  for (std::size_t rank = 0; rank < recording.ranks.size(); ++rank) {
    std::vector<End> matches;
    for (const Contact& contact : recording.ranks[rank].contacts) {
      if (contact.kind == Kind::match || contact.kind == Kind::awaited_match) {
        matches.push_back({contact.peer, &contact, 0});
      }
    }
    pair_up(sends_to[rank], matches, messages);
  }
  return messages;
}

}  // namespace weft::recording

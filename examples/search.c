/* A breadth-first search of a Kronecker graph in the manner of Graph500, once with messages and once with MPI_Put.
 *
 * Vertex v belongs to rank v % size. At each level a rank collects, for every other, the pairs (vertex, parent) that it
 * has found for it. The two searches differ only in how those bundles travel. A receiver cannot know who has nothing
 * for it, so every pair of ranks needs a message; a put is needed only where there is something to say.
 *
 * Every tree is validated by Graph500's rules.
 *
 *   mpicc -O2 search.c -o search && mpiexec -n 4 ./search [SCALE [SEARCHES]]      2^SCALE vertices, 16 edges each */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { edges_per_vertex = 16, unreached = -1 };

/* A bundle is these two numbers and then its pairs. */
enum { bundle_length, sender_is_active, bundle_heading };

static int rank, size;

typedef struct {
  int vertices, slots; /* a rank has a slot for each of its vertices, and perhaps one to spare */
  int *first_neighbour, *neighbours;
} Graph;

typedef struct {
  int* start; /* of each rank's bundle, which has room for all edges between the two ranks */
  int* start_there;
  int *out, *in; /* `in` is the window. It has two sets of bundles, as a fast rank may put while a slow one reads */
  int* set_there;
  int set;
  MPI_Request* requests;
  MPI_Win window;
} Post;

/* Returns the bundles that have come, or NULL if no rank had anything to send. */
typedef int* Exchange(Post* post, int is_active);

static void* allocate(size_t count, size_t bytes_each) {
  void* memory = calloc(count + 1, bytes_each);
  if (memory != NULL) return memory;
  fprintf(stderr, "search: not enough memory\n");
  exit(MPI_Abort(MPI_COMM_WORLD, 1));
}

/* Where each part starts if they lie in a row, and then where they end. */
static int* starts_of(const int* lengths, int count) {
  int* starts = allocate((size_t)count + 1, sizeof(int));
  for (int i = 0; i < count; i++) starts[i + 1] = starts[i] + lengths[i];
  return starts;
}

static uint64_t mix(uint64_t bits) {
  bits = (bits + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

/* Picks a quarter of the adjacency matrix for each bit, with Graph500's chances. Then it renumbers the vertices, so
 * that the busy ones do not share a rank. */
static void make_edge(int scale, int number, int ends[2]) {
  uint32_t bits[2] = {0, 0};
  for (int bit = 0; bit < scale; bit++) {
    const uint64_t percent = mix((uint64_t)number * 32 + bit) % 100;
    bits[0] = 2 * bits[0] + (percent >= 76);
    bits[1] = 2 * bits[1] + (percent >= 95 || (percent >= 57 && percent < 76));
  }
  for (int end = 0; end < 2; end++) {
    for (int round = 0; round < 2; round++) {
      bits[end] = (bits[end] * 0x9e3779b1U + 1) & ((1U << scale) - 1);
      bits[end] ^= bits[end] >> (scale + 1) / 2;
    }
    ends[end] = (int)bits[end];
  }
}

/* Each rank makes a share of the edges, and sends each to the owners of its two ends. Returns this rank's pairs. */
static int* deal_edges(int scale, int* length) {
  int* lengths = allocate(2 * (size_t)size, sizeof(int));
  int ends[2];
  for (int edge = rank; edge < edges_per_vertex << scale; edge += size) {
    make_edge(scale, edge, ends);
    for (int end = 0; end < 2; end++) lengths[ends[end] % size] += 2;
  }
  MPI_Alltoall(lengths, 1, MPI_INT, lengths + size, 1, MPI_INT, MPI_COMM_WORLD);
  int *out_starts = starts_of(lengths, size), *in_starts = starts_of(lengths + size, size);
  int *out = allocate(out_starts[size], sizeof(int)), *in = allocate(in_starts[size], sizeof(int));
  int* next = starts_of(lengths, size);
  for (int edge = rank; edge < edges_per_vertex << scale; edge += size) {
    make_edge(scale, edge, ends);
    for (int i = 0; i < 4; i++) out[next[ends[i / 2] % size]++] = ends[(i + i / 2) % 2];
  }
  MPI_Alltoallv(out, lengths, out_starts, MPI_INT, in, lengths + size, in_starts, MPI_INT, MPI_COMM_WORLD);
  *length = in_starts[size];
  free(lengths), free(out_starts), free(in_starts), free(out), free(next);
  return in;
}

static Graph make_graph(int scale) {
  Graph graph = {1 << scale, ((1 << scale) + size - 1) / size, NULL, NULL};
  int length;
  int* pairs = deal_edges(scale, &length);
  int* degrees = allocate(graph.slots, sizeof(int));
  for (int i = 0; i < length; i += 2) degrees[pairs[i] / size]++;
  graph.first_neighbour = starts_of(degrees, graph.slots);
  graph.neighbours = allocate(length / 2, sizeof(int));
  for (int i = 0; i < length; i += 2) {
    const int slot = pairs[i] / size;
    graph.neighbours[graph.first_neighbour[slot] + --degrees[slot]] = pairs[i + 1];
  }
  free(pairs), free(degrees);
  return graph;
}

static Post open_post(const Graph* graph) {
  Post post = {0};
  int* room = allocate(size, sizeof(int));
  for (int peer = 0; peer < size; peer++) room[peer] = bundle_heading;
  for (int i = 0; i < graph->first_neighbour[graph->slots]; i++) room[graph->neighbours[i] % size] += 2;
  post.start = starts_of(room, size);
  post.start_there = room;
  post.set_there = allocate(size, sizeof(int));
  MPI_Alltoall(post.start, 1, MPI_INT, post.start_there, 1, MPI_INT, MPI_COMM_WORLD);
  MPI_Allgather(&post.start[size], 1, MPI_INT, post.set_there, 1, MPI_INT, MPI_COMM_WORLD);
  post.out = allocate(post.start[size], sizeof(int));
  post.requests = (MPI_Request*)allocate(2 * (size_t)size, sizeof(MPI_Request));
  const MPI_Aint count = 2 * (MPI_Aint)post.start[size];
  MPI_Win_allocate(count * (MPI_Aint)sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, (void*)&post.in,
                   &post.window);
  MPI_Win_lock_all(MPI_MODE_NOCHECK, post.window);
  for (MPI_Aint i = 0; i < count; i++) post.in[i] = 0;
  MPI_Win_sync(post.window);
  return post;
}

static void close_post(Post* post) {
  MPI_Win_unlock_all(post->window);
  MPI_Win_free(&post->window);
  free(post->start), free(post->start_there), free(post->set_there), free(post->out), free((void*)post->requests);
}

/* Since all ranks hear from all, the bundles also say when the search is over. */
static int* exchange_by_messages(Post* post, int is_active) {
  for (int distance = 1; distance < size; distance++) {
    const int from = (rank - distance + size) % size;
    MPI_Irecv(post->in + post->start[from], post->start[from + 1] - post->start[from], MPI_INT, from, 0, MPI_COMM_WORLD,
              &post->requests[distance - 1]);
  }
  for (int distance = 1; distance < size; distance++) {
    const int to = (rank + distance) % size;
    int* bundle = post->out + post->start[to];
    bundle[sender_is_active] = is_active;
    MPI_Isend(bundle, bundle_heading + bundle[bundle_length], MPI_INT, to, 0, MPI_COMM_WORLD,
              &post->requests[size - 2 + distance]);
  }
  MPI_Waitall(2 * (size - 1), post->requests, MPI_STATUSES_IGNORE);
  for (int from = 0; from < size; from++) is_active |= from != rank && post->in[post->start[from] + sender_is_active];
  return is_active ? post->in : NULL;
}

/* The reduction also tells each rank that all puts have landed. */
static int* exchange_by_puts(Post* post, int is_active) {
  post->set = 1 - post->set;
  for (int distance = 1; distance < size; distance++) {
    const int to = (rank + distance) % size;
    const int* bundle = post->out + post->start[to];
    const int length = bundle_heading + bundle[bundle_length];
    const MPI_Aint there = (MPI_Aint)post->set * post->set_there[to] + post->start_there[to];
    if (length > bundle_heading) MPI_Put(bundle, length, MPI_INT, to, there, length, MPI_INT, post->window);
  }
  MPI_Win_flush_all(post->window);
  MPI_Win_sync(post->window);
  MPI_Allreduce(MPI_IN_PLACE, &is_active, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
  MPI_Win_sync(post->window);
  return is_active ? post->in + (size_t)post->set * post->start[size] : NULL;
}

/* `parents`, `levels` and `queue` have an entry for each slot. */
static void search(const Graph* graph, Post* post, Exchange* exchange, int root, int* parents, int* levels,
                   int* queue) {
  int head = 0, tail = 0;
  for (int slot = 0; slot < graph->slots; slot++) levels[slot] = unreached;
  if (root % size == rank) {
    parents[root / size] = root;
    levels[root / size] = 0;
    queue[tail++] = root / size;
  }
  for (int level = 1;; level++) {
    const int is_active = head < tail;
    for (int peer = 0; peer < size; peer++) post->out[post->start[peer] + bundle_length] = 0;
    for (; head < tail; head++) {
      const int slot = queue[head];
      for (int i = graph->first_neighbour[slot]; i < graph->first_neighbour[slot + 1]; i++) {
        int* bundle = post->out + post->start[graph->neighbours[i] % size];
        bundle[bundle_heading + bundle[bundle_length]++] = graph->neighbours[i] / size;
        bundle[bundle_heading + bundle[bundle_length]++] = slot * size + rank;
      }
    }
    int* arrived = exchange(post, is_active);
    if (arrived == NULL) return;
    for (int peer = 0; peer < size; peer++) {
      int* bundle = (peer == rank ? post->out : arrived) + post->start[peer];
      for (const int* pair = bundle + bundle_heading; pair < bundle + bundle_heading + bundle[bundle_length];
           pair += 2) {
        if (levels[pair[0]] != unreached) continue;
        levels[pair[0]] = level;
        parents[pair[0]] = pair[1];
        queue[tail++] = pair[0];
      }
      bundle[bundle_length] = 0;
    }
  }
}

/* A vertex is one level below its parent and joined to it, and no edge skips a level or leaves the tree. Adds the ends
 * of edges that the search has covered to `ends`. */
static int count_faults(const Graph* graph, int root, const int* parents, const int* levels, double* ends) {
  int* all = allocate((size_t)graph->slots * size, sizeof(int));
  MPI_Allgather(levels, graph->slots, MPI_INT, all, graph->slots, MPI_INT, MPI_COMM_WORLD);
  int faults = 0;
  for (int slot = 0; slot < graph->slots; slot++) {
    const int is_root = slot * size + rank == root;
    int is_attached = is_root ? levels[slot] == 0 && parents[slot] == root : levels[slot] == unreached;
    for (int i = graph->first_neighbour[slot]; i < graph->first_neighbour[slot + 1]; i++) {
      const int neighbour = graph->neighbours[i];
      const int level = all[neighbour % size * graph->slots + neighbour / size];
      faults += (level == unreached) != (levels[slot] == unreached) || abs(level - levels[slot]) > 1;
      is_attached |= !is_root && neighbour == parents[slot] && level == levels[slot] - 1;
      *ends += level != unreached;
    }
    faults += !is_attached;
  }
  free(all);
  return faults;
}

/* Returns whether every tree was valid. */
static int measure(const char* name, Exchange* exchange, const Graph* graph, Post* post, int scale, int searches) {
  int* parents = allocate(3 * (size_t)graph->slots, sizeof(int));
  int *levels = parents + graph->slots, *queue = levels + graph->slots;
  double seconds = 0, ends = 0;
  int faults = 0;
  for (int number = 0; number < searches; number++) {
    int roots[2]; /* the end of an edge is not isolated */
    make_edge(scale, number % (edges_per_vertex << scale), roots);
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    search(graph, post, exchange, roots[0], parents, levels, queue);
    seconds += MPI_Wtime() - start;
    faults += count_faults(graph, roots[0], parents, levels, &ends);
  }
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &ends, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &faults, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) {
    printf("search: %s, %d ranks, scale %d, %.0f edges and %.1f us a search, answer %s\n", name, size, scale,
           ends / 2 / searches, seconds * 1e6 / searches, faults == 0 ? "correct" : "WRONG");
  }
  free(parents);
  return faults == 0;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int scale = argc > 1 ? atoi(argv[1]) : 10;
  const int searches = argc > 2 ? atoi(argv[2]) : 4;
  if (scale < 1 || scale > 24 || searches < 1) {
    if (rank == 0)
      fprintf(stderr, "usage: search [SCALE [SEARCHES]], with a scale from 1 to 24 and 1 search or more\n");
    MPI_Finalize();
    return 2;
  }

  const Graph graph = make_graph(scale);
  Post post = open_post(&graph);
  int is_valid = measure("two-sided", exchange_by_messages, &graph, &post, scale, searches);
  is_valid &= measure("one-sided", exchange_by_puts, &graph, &post, scale, searches);
  close_post(&post);
  free(graph.first_neighbour), free(graph.neighbours);
  MPI_Finalize();
  return is_valid ? 0 : 1;
}

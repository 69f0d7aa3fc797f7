// The WebAssembly side of package syntax. build.sh links this file with one grammar.
// An instance of the module parses one file and is then thrown away, so nothing here is freed.

// Without tree-sitter's logging, the module needs no operating system, and there is less of it to load.
#include <stdio.h>
#define snprintf(...) 0
#define vsnprintf(...) 0
#define fprintf(...) 0
#define fputs(...) 0
#define fputc(...) 0
#define fclose(...) 0
#include "lib.c"

#define EXPORT(name) __attribute__((export_name(name)))

const TSLanguage *grammar(void);

// The host stops the module in this call once its time is up. Go cannot interrupt the module at any other point.
__attribute__((import_module("host"), import_name("check_time"))) void check_time(void);

// A Node is read by decodeNodes in decode.go. Nodes are in the order of the source, each before its children.
typedef struct {
  uint32_t start, end, parent;
  uint32_t after; // the index that follows the node's last descendant
  uint16_t kind;
  uint8_t field, flags;
} Node;

enum { NAMED = 1, EXTRA = 2, ERROR = 4, HAS_ERROR = 8 };

typedef struct {
  uint32_t count;
  const void *items;
} List;

static void count_step(void) {
  static uint32_t steps;
  if (++steps % 4096 == 0) check_time();
}

static bool on_progress(TSParseState *state) {
  check_time();
  return false;
}

// Tree-sitter reports no progress from within a token, and a grammar's scanner may loop there.
static void advance(TSLexer *lexer, bool skip) {
  count_step();
  ts_lexer__advance(lexer, skip);
}

static Node describe(const TSTreeCursor *cursor, uint32_t parent) {
  TSNode node = ts_tree_cursor_current_node(cursor);
  return (Node){
      .start = ts_node_start_byte(node),
      .end = ts_node_end_byte(node),
      .parent = parent,
      .kind = ts_node_symbol(node),
      .field = ts_tree_cursor_current_field_id(cursor),
      .flags = NAMED * ts_node_is_named(node) | EXTRA * ts_node_is_extra(node) |
               ERROR * (ts_node_is_error(node) || ts_node_is_missing(node)) | HAS_ERROR * ts_node_has_error(node),
  };
}

static List flatten(TSNode root) {
  Node *nodes = ts_malloc(ts_node_descendant_count(root) * sizeof(Node));
  TSTreeCursor cursor = ts_tree_cursor_new(root);
  for (uint32_t count = 0, parent = 0;;) {
    count_step();
    uint32_t at = count++;
    nodes[at] = describe(&cursor, parent);
    if (ts_tree_cursor_goto_first_child(&cursor)) {
      parent = at;
      continue;
    }
    for (nodes[at].after = count; !ts_tree_cursor_goto_next_sibling(&cursor); nodes[at].after = count) {
      if (!ts_tree_cursor_goto_parent(&cursor)) return (List){count, nodes};
      at = nodes[at].parent;
    }
    parent = nodes[at].parent;
  }
}

// reserve returns the address to which the host writes the source.
EXPORT("reserve") char *reserve(uint32_t length) { return ts_malloc(length + 1); }

// parse returns three lists: the nodes, the names of their kinds, and the names of their fields.
EXPORT("parse") const List *parse(const char *source, uint32_t length) {
  const TSLanguage *language = grammar();
  TSParser *parser = ts_parser_new();
  if (language->field_count > UINT8_MAX || !ts_parser_set_language(parser, language)) abort();
  parser->lexer.data.advance = advance;

  TSStringInput text = {source, length};
  TSInput input = {.payload = &text, .read = ts_string_input_read, .encoding = TSInputEncodingUTF8};
  TSTree *tree = ts_parser_parse_with_options(parser, NULL, input, (TSParseOptions){.progress_callback = on_progress});
  if (!tree) abort();

  static List lists[3];
  lists[0] = flatten(ts_tree_root_node(tree));
  lists[1] = (List){ts_language_symbol_count(language), language->symbol_names};
  lists[2] = (List){language->field_count, language->field_names + 1};
  return lists;
}

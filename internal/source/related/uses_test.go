package related_test

import (
	"fmt"
	"testing"

	"sotto/models"
)

func TestUsesOfADroppedColumn(t *testing.T) {
	t.Parallel()
	const query = `q = "SELECT card_tail FROM payments"`
	r := committed(t, files{
		"pay.py":                "import db\n\n" + query + "\n# card_tail is old\n",
		"migrations/001.sql":    "CREATE TABLE payments (card_tail text);\n",
		"db/schema.rb":          "create_table 'payments' { |t| t.text 'card_tail' }\n",
		"CHANGELOG.md":          "Add card_tail to payments\n",
		"node_modules/a/b.js":   query,
		"migrations/next.empty": "«→x»",
	})
	f := open(t, r.Dir, "HEAD")
	for text, isDropped := range map[string]bool{
		"ALTER TABLE payments DROP COLUMN card_tail;":                                               true,
		"alter table public.\"payments\"\r\n  add x int,\r\n  drop column if exists \"card_tail\";": true,
		"ALTER TABLE `payments` CHANGE card_tail last4 text;":                                       true,
		"ALTER TABLE payments RENAME COLUMN card_tail TO last4;":                                    true,
		"DROP TABLE IF EXISTS payments;":                                                            true,
		"ALTER TABLE payments RENAME TO charges;":                                                   true,
		"migrations.RemoveField(\n  model_name='payment',\n  name='card_tail',\n),":                 true,
		"migrations.RenameField(model_name='payment', old_name='card_tail', new_name='last4')":      true,
		"def change\n  remove_column :payments, :card_tail, :string\nend":                           true,
		"rename_column :payments, :card_tail, :last4":                                               true,
		"t.remove :card_tail": true,
		"def upgrade():\n  op.drop_column('payments', 'card_tail')":                                  true,
		"op.alter_column('payments', 'card_tail', new_column_name='last4')":                          true,
		"op.rename_table('payments', 'charges')":                                                     true,
		"exports.up = (knex) => knex.schema.table('payments', (t) => t.dropColumn('card_tail'))":     true,
		"table.renameColumn('card_tail', 'last4')":                                                   true,
		"$table->dropColumn(['other', 'card_tail']);":                                                true,
		"migrationBuilder.DropColumn(name: \"card_tail\", table: \"payments\");":                     true,
		"ALTER TABLE payments RENAME COLUMN last4 TO card_tail;":                                     false,
		"ALTER TABLE payments ALTER COLUMN card_tail DROP NOT NULL;":                                 false,
		"op.alter_column('payments', 'card_tail', nullable=True)":                                    false,
		"-- ALTER TABLE payments DROP COLUMN card_tail;":                                             false,
		"-- +goose Up\nSELECT 1;\n-- +goose Down\nALTER TABLE payments DROP COLUMN card_tail;":       false,
		"def downgrade():\n  op.drop_column('payments', 'card_tail')":                                false,
		"exports.down = (knex) => knex.schema.dropTable('payments')":                                 false,
		"CREATE TABLE copy (a int);\nDROP TABLE payments;\nALTER TABLE copy RENAME TO \"payments\";": false,
	} {
		var want []string
		if isDropped {
			want = []string{"! pay.py: " + query}
		}
		f.change.Files = []models.File{added("migrations/002", text)}
		f.watch()
		t.Run(text, func(t *testing.T) { f.expectWorthShowing(t, models.RelationUses, want...) })
	}
}

func TestUses(t *testing.T) {
	common := files{"app.yaml": "«max_size: 1\n→»a: 1\n"}
	for i := range 12 {
		common[fmt.Sprintf("%d.py", i)] = "x = c['max_size']\n"
	}
	runExamples(t, models.RelationUses, map[string]example{
		"column with a common name": {files{
			"db/2.sql": "«→ALTER TABLE users DROP COLUMN email;\n»",
			"a.py":     "send(user.email, text)\n",
			"b.py":     "send(shop.email, text)\n",
		}, []string{"! a.py: send(user.email, text)"}},
		"key of a config file": {files{
			"app.yaml": "\ufeff«retry_limit→max_retries»: 3\r\n",
			"a.lua":    "n = config.retry_limit + 1\n",
			"b.py":     "retry_limit = 4\n",
		}, []string{"! a.lua: n = config.retry_limit + 1"}},
		"string key": {files{
			"a.py":   "c[\"«retry_limit→retries_limit»\"] = 3\n",
			"a.html": "<b>{{ c.retry_limit }}</b>\n",
		}, []string{"! a.html: <b>{{ c.retry_limit }}</b>"}},
		"route": {files{
			"a.py": "@app.get(\"/api/«orders→purchases»/<id>\")\ndef f(id): pass\n",
			"a.js": "const r = fetch(`/api/orders/${id}`)\nconst s = fetch('/api/orders-old')\n",
		}, []string{"! a.js: const r = fetch(`/api/orders/${id}`)"}},
		"flags": {files{
			"a.go":       "package a\n«var dry = flag.Bool(\"dry-run\", false, \"\")\n→»",
			"a.py":       "«parser.add_argument('-v', '--verbose')\n→»",
			"Dockerfile": "CMD app --dry-run now\nRUN tool --verbose now\nRUN tool --dry-run-all\n",
		}, []string{"! Dockerfile: CMD app --dry-run now", "! Dockerfile: RUN tool --verbose now"}},
		"environment variable": {files{
			"a.js":         "connect(process.env.«DB_URL→DATABASE_URL»)\n",
			".env.example": "DB_URL=postgres://localhost/app\n",
			".env":         "DB_URL=postgres://private/app\n",
		}, []string{"! .env.example: DB_URL=postgres://localhost/app"}},
		"field": {files{
			"a.go":   "package a\n\ntype User struct {\n\t«FullName→Name» string\n}\n",
			"a.tmpl": "Dear {{ .FullName }},\n",
		}, []string{"! a.tmpl: Dear {{ .FullName }},"}},
		"field that another type has too": {files{
			"a.py": "class User:\n    id: int\n«    full_name: str\n→»",
			"b.py": "class Shop:\n    full_name: str\n\n\n\n\n\nprint(s.full_name, a, b)\n",
			"c.py": "print(user.full_name, a, b)\n",
		}, []string{"c.py: print(user.full_name, a, b)"}},
		"field that became a method": {files{
			"a.rb":  "class A\n  def b\n«    @full_name = c\n→»  end\nend\n",
			"b.rb":  "class B\n«→  def full_name\n  end\n»end\n",
			"a.erb": "<%= b.full_name %>\n",
		}, nil},
		"moved": {files{
			"a.yaml": "«retry_limit: 3\n→»a: 1\n",
			"b.yaml": "b: 1\n«→retry_limit: 3\n»",
			"a.py":   "n = c['retry_limit']\n",
		}, nil},
		"one reader fewer": {files{
			"a.py": "«n = c['retry_limit']\n→»",
			"b.py": "m = c['retry_limit']\n",
		}, nil},
		"too common": {common, nil},
	})
}

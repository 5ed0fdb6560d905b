package dev.freshet.sql.parser;

import dev.freshet.sql.lexer.Token;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Statement;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** SYSTEM and KILL, after their first word. */
final class SystemParser {
    private static final Set<String> SWITCHES = Set.of("START", "STOP", "PAUSE");

    static final Statement NOTHING = new Statement.Assign(Map.of(), List.of());

    private SystemParser() {}

    static Statement system(Tokens in) {
        if (!in.at(Token.Kind.WORD)) {
            throw in.expected("a command such as START, STOP or REFRESH");
        }
        String verb = in.take().key();
        if (verb.matches("START|STOP") && in.accept("MERGES")) {
            in.skipCluster();
            in.refuse("ON", "VOLUME");
            return new Statement.SwitchMerges(atName(in) ? StatementParser.localName(in) : null, verb.equals("START"));
        }
        if (verb.matches("START|STOP") && in.accept("EXTERNAL", "WRITES")) {
            return new Statement.SwitchExternalWrites(verb.equals("START"));
        }
        if (verb.equals("DROP") && in.accept("ARRANGEMENTS")) {
            return new Statement.DropArrangements();
        }
        boolean ofLogs = verb.equals("FLUSH") && in.accept("LOGS");
        if (ofLogs || (verb.equals("FLUSH") && in.accept("ASYNC", "INSERT", "QUEUE"))) {
            in.skipCluster();
            if (atName(in)) {
                in.list(Tokens::tableName);
            }
            // No insert waits in a queue.
            return ofLogs ? new Statement.FlushLogs() : NOTHING;
        }
        if (verb.equals("RELOAD") && in.accept("DICTIONARIES")) {
            in.skipCluster();
            return new Statement.ReloadDictionary(null);
        }
        if (verb.equals("RELOAD") && in.accept("EMBEDDED", "DICTIONARIES")) {
            in.skipCluster();
            return NOTHING;
        }
        if (verb.equals("RELOAD") && in.accept("DICTIONARY")) {
            in.skipCluster();
            return new Statement.ReloadDictionary(
                    in.at(Token.Kind.STRING) ? new Tokens(in.string()).tableName() : StatementParser.localName(in));
        }
        if (verb.matches("DROP|CLEAR") && in.itemContains("CACHE")) {
            // ClickHouse's caches do not exist here, and none of them can change a result.
            while (!in.take().is("CACHE")) {
                in.nesting().wrap(in.position());
            }
            in.skipCluster();
            return NOTHING;
        }
        if (verb.equals("SYNC") && !in.at("DATABASE", "REPLICA") && in.accept("DATABASE")) {
            return new Statement.SyncDatabase(in.name());
        }
        if ((verb.equals("SYNC") && in.accept("REPLICA")) || (verb.equals("FLUSH") && in.accept("DISTRIBUTED"))) {
            // There is one copy of each table, and an insert has reached it when it returns.
            in.skipCluster();
            StatementParser.localName(in);
            if (in.peek().key().matches("STRICT|LIGHTWEIGHT|PULL")) {
                in.take();
            }
            return NOTHING;
        }
        if (verb.equals("TEST") && in.accept("VIEW")) {
            Name view = in.tableName();
            boolean set = in.accept("SET");
            if (!set) {
                in.expect("UNSET");
            }
            in.expect("FAKE", "TIME");
            return new Statement.FakeTime(view, set ? in.string() : null);
        }
        if (verb.equals("WAIT") && in.accept("VIEW")) {
            return new Statement.SteerView(Statement.Steering.WAIT, in.tableName());
        }
        if (SWITCHES.contains(verb) || verb.matches("CANCEL|REFRESH")) {
            Statement.Steering steering = Statement.Steering.valueOf(verb);
            if ((SWITCHES.contains(verb) && in.accept("VIEWS")) || in.accept("ALL", "BACKGROUND")) {
                return new Statement.SteerView(steering, null);
            }
            // Without VIEW, a name that more words follow is some other command.
            boolean isBareName = atName(in)
                    && !in.at("MERGES")
                    && (in.peek(1).is(".") || in.peek(1).endsStatement());
            if (in.accept("VIEW") || isBareName) {
                Name view = in.tableName();
                return new Statement.SteerView(
                        verb.equals("REFRESH") && in.accept("CASCADE") ? Statement.Steering.CASCADE : steering, view);
            }
        }
        throw in.unsupported(
                "SYSTEM " + verb + (in.at(Token.Kind.WORD) ? " " + in.peek().key() : ""));
    }

    static Statement kill(Tokens in) {
        in.refuseAny("KILL", Set.of("MUTATION", "TRANSACTION"));
        in.expect("QUERY");
        in.skipCluster();
        in.expect("WHERE");
        Expr where = ExpressionParser.expression(in);
        return new Statement.Kill(
                where,
                in.peek().key().matches("A?SYNC|TEST")
                        ? Statement.KillMode.valueOf(in.take().key())
                        : Statement.KillMode.ASYNC);
    }

    private static boolean atName(Tokens in) {
        return in.peek().isName()
                && !in.at("SETTINGS")
                && !in.at("FORMAT")
                && !in.peek().key().matches("FETCHES|MOVES|LISTEN|CLEANUP");
    }
}

package dev.freshet.sql.parser;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.error.QueryException;
import dev.freshet.sql.lexer.InlineData;
import dev.freshet.sql.lexer.Keywords;
import dev.freshet.sql.tree.Alteration;
import dev.freshet.sql.tree.Command;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.TableElement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Picks the parser by a statement's first word, and reads the short statements and the closing clauses. */
final class StatementParser {
    private static final Set<String> OTHER_STATEMENTS = Keywords.words("""
            CHECK BEGIN START COMMIT ROLLBACK WATCH MOVE EXECUTE""");

    private StatementParser() {}

    /** Reads one statement with its closing clauses, and stops before the semicolon. */
    static Command command(InlineData inline, Tokens in) {
        int start = in.startStatement();
        if (in.accept("INSERT")) {
            return InsertParser.insert(inline, start, in);
        }
        if (InsertParser.followsWith(in)) {
            in.expect("WITH");
            List<Query.With> with = QueryParser.with(in);
            in.expect("INSERT");
            return InsertParser.insertWith(with, inline, start, in);
        }
        Map<String, String> settings = new LinkedHashMap<>();
        Statement statement = in.at("BACKUP") || in.at("RESTORE")
                ? BackupParser.statement(in, settings)
                : StreamParser.consuming(statement(in), in);
        Command.Outfile outfile = in.accept("INTO", "OUTFILE") ? outfile(in) : null;
        settings.putAll(SettingsParser.clause(in));
        if (statement instanceof Statement.CreateTable create) {
            statement = CreateParser.withoutQuerySettings(create, settings);
        }
        String format = in.accept("FORMAT") ? in.name() : null;
        settings.putAll(SettingsParser.clause(in));
        in.refuse("PARALLEL", "WITH");
        return new Command(statement, outfile, format, Collections.unmodifiableMap(settings), in.textFrom(start));
    }

    /** A table's name in a place where ClickHouse allows ON CLUSTER after it. */
    static Name localName(Tokens in) {
        Name name = in.tableName();
        in.skipCluster();
        return name;
    }

    static Name temporaryIf(boolean isTemporary, Name name) {
        if (isTemporary && name.database() != null) {
            throw new QueryException(BAD_ARGUMENTS, name.position(), "A temporary table is in no database");
        }
        return isTemporary ? new Name(Place.TEMPORARY, name.table(), name.position()) : name;
    }

    private static Statement replace(Tokens in) {
        in.inlineFunctions();
        if (in.accept("DICTIONARY")) {
            return DictionaryParser.create(Statement.OnExists.REPLACE, in);
        }
        boolean isTemporary = in.accept("TEMPORARY");
        in.expect("TABLE");
        return CreateParser.table(Statement.OnExists.REPLACE, isTemporary, in);
    }

    /** Takes an optional TABLE, unless that is the table's name. */
    static void skipTableKeyword(Tokens in) {
        if (in.at("TABLE") && in.peek(1).isName()) {
            in.take();
        }
    }

    private static Statement statement(Tokens in) {
        if (QueryParser.atQuery(in, 0) || in.at("(") || in.at("FROM")) {
            return new Statement.Select(QueryParser.query(in));
        }
        if (in.accept("CHECK", "VIEW") || in.accept("CHECK", "MATERIALIZED", "VIEW")) {
            return new Statement.CheckView(in.tableName());
        }
        in.refuseAny("", OTHER_STATEMENTS);
        Function<Tokens, Statement> rest = switch (in.peek().key()) {
            case "CREATE" -> CreateParser::create;
            case "REPLACE" -> StatementParser::replace;
            case "ALTER" -> AlterParser::alter;
            case "UPDATE" -> AlterParser::update;
            case "DELETE" -> AlterParser::delete;
            case "SUBSCRIBE" -> tokens -> new Statement.Subscribe(QueryParser.query(tokens));
            case "SHOW" -> InspectionParser::show;
            case "DESCRIBE", "DESC" -> InspectionParser::describe;
            case "EXISTS" -> InspectionParser::exists;
            case "EXPLAIN" -> InspectionParser::explain;
            case "SET" -> SettingsParser::set;
            case "DROP" -> StatementParser::drop;
            case "TRUNCATE" -> StatementParser::truncate;
            case "OPTIMIZE" -> StatementParser::optimize;
            case "RENAME" -> StatementParser::rename;
            case "EXCHANGE" -> StatementParser::exchange;
            case "ATTACH" -> tokens -> attach(true, tokens);
            case "DETACH" -> tokens -> attach(false, tokens);
            case "REFRESH" -> StatementParser::refresh;
            case "SYSTEM" -> SystemParser::system;
            case "USE" -> StatementParser::use;
            case "GRANT" -> GrantParser::grant;
            case "REVOKE" -> GrantParser::revoke;
            case "KILL" -> SystemParser::kill;
            case "UNDROP" -> StatementParser::undrop;
            default -> throw in.expected("a statement such as SELECT, INSERT or CREATE");
        };
        in.take();
        return rest.apply(in);
    }

    private static Command.Outfile outfile(Tokens in) {
        String path = in.string();
        in.refuse("AND", "STDOUT");
        boolean append = in.accept("APPEND");
        boolean truncate = !append && in.accept("TRUNCATE");
        in.refuse("AND", "STDOUT");
        in.refuse("COMPRESSION");
        return new Command.Outfile(path, append, truncate);
    }

    private static Statement drop(Tokens in) {
        if (in.accept("WORKLOAD")) {
            boolean ifExists = in.accept("IF", "EXISTS");
            Statement drop = new Statement.DropWorkload(in.name(), ifExists);
            in.skipCluster();
            return drop;
        }
        if (in.accept("RESOURCE")) {
            in.accept("IF", "EXISTS");
            in.name();
            in.skipCluster();
            return SystemParser.NOTHING;
        }
        if (in.at("USER") || in.at("ROLE")) {
            return UserParser.drop(in.take().is("ROLE"), in);
        }
        if (in.accept("TOKEN")) {
            return UserParser.dropToken(in);
        }
        if (PolicyParser.acceptPolicy(in)) {
            boolean ifExists = in.accept("IF", "EXISTS");
            return new Statement.DropPolicies(PolicyParser.policyNames(in), ifExists);
        }
        if (PolicyParser.acceptProfile(in)) {
            boolean ifExists = in.accept("IF", "EXISTS");
            List<String> names = in.list(UserParser::name);
            in.skipCluster();
            return new Statement.DropProfiles(names, ifExists);
        }
        if (in.accept("FUNCTION")) {
            boolean ifExists = in.accept("IF", "EXISTS");
            String name = in.name();
            in.skipCluster();
            return new Statement.DropFunction(name, ifExists);
        }
        if (in.accept("INDEX")) {
            boolean ifExists = in.accept("IF", "EXISTS");
            Alteration drop = new Alteration.DropElement(TableElement.SkipIndex.class, in.name(), ifExists);
            in.expect("ON");
            return new Statement.Alter(localName(in), List.of(drop));
        }
        in.refuseAny("DROP", CreateParser.OTHER_OBJECTS);
        if (in.accept("STREAM")) {
            boolean ifExists = in.accept("IF", "EXISTS");
            return new Statement.DropStream(localName(in), ifExists);
        }
        boolean database = in.accept("DATABASE");
        boolean isTemporary = !database && in.accept("TEMPORARY");
        Statement.Kind kind = database || isTemporary
                ? Statement.Kind.TABLE
                : in.accept("VIEW") || in.accept("MATERIALIZED", "VIEW")
                        ? Statement.Kind.VIEW
                        : in.accept("DICTIONARY") ? Statement.Kind.DICTIONARY : Statement.Kind.TABLE;
        if (!database && kind == Statement.Kind.TABLE && !in.accept("TABLE")) {
            throw in.expected("TABLE, VIEW or DATABASE");
        }
        boolean ifExists = in.accept("IF", "EXISTS");
        in.refuse("IF", "EMPTY");
        if (database) {
            String name = in.name();
            in.skipCluster();
            return new Statement.DropDatabase(name, ifExists, acceptSync(in));
        }
        List<Name> names = in.list(tokens -> temporaryIf(isTemporary, tokens.tableName()));
        in.skipCluster();
        return new Statement.Drop(names, kind, ifExists, acceptSync(in));
    }

    private static Statement undrop(Tokens in) {
        in.expect("TABLE");
        Statement undrop = new Statement.Undrop(in.tableName(), in.accept("UUID") ? in.string() : null);
        in.skipCluster();
        return undrop;
    }

    private static Statement truncate(Tokens in) {
        if (in.peek(1).isName()) {
            in.refuseAny("TRUNCATE", Set.of("DATABASE", "ALL", "TABLES"));
        }
        boolean isTemporary = in.accept("TEMPORARY", "TABLE");
        skipTableKeyword(in);
        boolean ifExists = in.accept("IF", "EXISTS");
        Name table = temporaryIf(isTemporary, localName(in));
        acceptSync(in);
        return new Statement.Truncate(table, ifExists);
    }

    /** Every statement is finished when it returns, so this matters only to a DROP, which it makes final. */
    private static boolean acceptSync(Tokens in) {
        return in.accept("SYNC") || in.accept("NO", "DELAY");
    }

    private static Statement optimize(Tokens in) {
        in.expect("TABLE");
        Name table = localName(in);
        Alteration.Partition partition = in.accept("PARTITION") ? AlterParser.partition(in) : null;
        boolean isFinal = in.accept("FINAL") || in.accept("COMPACT");
        List<String> deduplicateBy = in.accept("DEDUPLICATE") ? deduplicateBy(in) : null;
        return new Statement.Optimize(table, partition, isFinal, deduplicateBy, in.accept("CLEANUP"));
    }

    private static List<String> deduplicateBy(Tokens in) {
        if (!in.accept("BY") || in.accept("*")) {
            in.refuseAny("DEDUPLICATE BY *", Set.of("EXCEPT"));
            return List.of();
        }
        if (in.at("COLUMNS", "(")) {
            throw in.unsupported("COLUMNS");
        }
        return in.list(Tokens::columnName);
    }

    private static Statement rename(Tokens in) {
        if (in.acceptBeforeName("DATABASE")) {
            String from = in.name();
            in.expect("TO");
            Statement rename = new Statement.RenameDatabase(from, in.name());
            in.skipCluster();
            return rename;
        }
        in.acceptBeforeName("DICTIONARY");
        skipTableKeyword(in);
        return pairs("TO", in);
    }

    private static Statement exchange(Tokens in) {
        if (!in.accept("DICTIONARIES")) {
            in.expect("TABLES");
        }
        return pairs("AND", in);
    }

    private static Statement pairs(String link, Tokens in) {
        List<Name> from = new ArrayList<>();
        List<Name> to = new ArrayList<>();
        Set<Name> optional = new HashSet<>();
        do {
            boolean ifExists = link.equals("TO") && in.accept("IF", "EXISTS");
            from.add(in.tableName());
            if (ifExists) {
                optional.add(from.get(from.size() - 1));
            }
            in.expect(link);
            to.add(localName(in));
        } while (in.accept(","));
        return new Statement.Rename(List.copyOf(from), List.copyOf(to), link.equals("AND"), Set.copyOf(optional));
    }

    private static Statement attach(boolean attaches, Tokens in) {
        String verb = attaches ? "ATTACH" : "DETACH";
        in.refuseAny(verb, Set.of("DATABASE"));
        if (!in.accept("VIEW") && !in.accept("DICTIONARY") && !in.accept("MATERIALIZED", "VIEW")) {
            in.expect("TABLE");
        }
        boolean ifNeeded = attaches ? in.accept("IF", "NOT", "EXISTS") : in.accept("IF", "EXISTS");
        Name name = localName(in);
        // What is detached here always stays so through a restart.
        in.accept("PERMANENTLY");
        in.refuseAny(verb + " with", Set.of("UUID", "FROM", "AS", "ENGINE", "("));
        acceptSync(in);
        return new Statement.Attach(name, attaches, ifNeeded);
    }

    private static Statement refresh(Tokens in) {
        in.expect("MATERIALIZED", "VIEW");
        return new Statement.Refresh(
                in.tableName(),
                in.accept("FULL", "DISCARD")
                        ? Statement.Extent.FULL_DISCARD
                        : in.accept("FULL") ? Statement.Extent.FULL : Statement.Extent.USUAL);
    }

    private static Statement use(Tokens in) {
        in.acceptBeforeName("DATABASE");
        return new Statement.Use(in.name());
    }
}

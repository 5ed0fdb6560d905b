package dev.freshet.sql.parser;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;

import dev.freshet.context.BackupSettings;
import dev.freshet.error.QueryException;
import dev.freshet.sql.lexer.Token;
import dev.freshet.sql.tree.BackupRequest;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** BACKUP and RESTORE. */
final class BackupParser {
    private static final Set<String> ITEMS = Set.of("TABLE", "VIEW", "DICTIONARY", "DATABASE", "TEMPORARY");
    private static final Set<String> REFUSED_SETTINGS = Set.of("password", "s3_storage_class");

    private BackupParser() {}

    /** Reads the whole statement. Those of its settings that are not its own go into the map. */
    static Statement statement(Tokens in, Map<String, String> querySettings) {
        boolean backsUp = in.take().is("BACKUP");
        in.refuse("ASYNC");
        List<BackupRequest.Item> items = in.list(BackupParser::item);
        in.skipCluster();
        in.expect(backsUp ? "TO" : "FROM");
        BackupRequest.Location location = location(in);
        BackupRequest.Location base = null;
        Map<String, String> own = new LinkedHashMap<>();
        for (boolean more = in.accept("SETTINGS"); more; more = in.accept(",")) {
            String name = in.name();
            if (REFUSED_SETTINGS.contains(name)) {
                throw in.unsupported("The setting " + name);
            }
            in.expect("=");
            if (name.equals("base_backup")) {
                base = location(in);
            } else if (!name.equals("async")) {
                (BackupSettings.GROUP.has(name) ? own : querySettings).put(name, SettingsParser.value(in));
            } else if (!SettingsParser.value(in).matches("(?i)0|false")) {
                throw in.unsupported("ASYNC");
            }
        }
        in.refuse("ASYNC");
        in.accept("SYNC");
        BackupRequest request = new BackupRequest(items, location, base, Collections.unmodifiableMap(own));
        return backsUp ? new Statement.Backup(request) : new Statement.Restore(request);
    }

    private static BackupRequest.Item item(Tokens in) {
        in.refuse("TEMPORARY", "TABLE");
        if (in.accept("ALL")) {
            List<String> databases = new ArrayList<>();
            List<Name> tables = new ArrayList<>();
            while (in.at("EXCEPT")) {
                if (in.accept("EXCEPT", "DATABASE") || in.accept("EXCEPT", "DATABASES")) {
                    databases.addAll(exceptions(in, Tokens::name));
                } else {
                    tables.addAll(exceptTables(in));
                }
            }
            return new BackupRequest.All(List.copyOf(databases), List.copyOf(tables));
        }
        if (in.accept("DATABASE")) {
            String name = in.name();
            String as = in.accept("AS") ? in.name() : name;
            return new BackupRequest.Database(name, as, in.at("EXCEPT") ? exceptTables(in) : List.of());
        }
        if (!in.accept("TABLE") && !in.accept("VIEW") && !in.accept("DICTIONARY")) {
            throw in.expected("TABLE, VIEW, DICTIONARY, DATABASE or ALL");
        }
        Name name = in.tableName();
        Name as = in.accept("AS") ? in.tableName() : name;
        in.refuseAny("A backup with", Set.of("PARTITION", "PARTITIONS"));
        return new BackupRequest.Table(name, as);
    }

    private static List<Name> exceptTables(Tokens in) {
        in.expect("EXCEPT");
        if (!in.accept("TABLE")) {
            in.expect("TABLES");
        }
        return exceptions(in, Tokens::tableName);
    }

    /** Leaves a comma that starts the next item. */
    private static <T> List<T> exceptions(Tokens in, Function<Tokens, T> name) {
        List<T> names = new ArrayList<>();
        do {
            names.add(name.apply(in));
        } while (in.at(",") && !startsItem(in.peek(1), in.peek(2)) && in.accept(","));
        return List.copyOf(names);
    }

    private static boolean startsItem(Token first, Token second) {
        return first.is("ALL")
                || (ITEMS.contains(first.key()) && second.isName() && !second.is("TO") && !second.is("FROM"));
    }

    private static BackupRequest.Location location(Tokens in) {
        in.refuseAny("A backup in", Set.of("DISK", "AZUREBLOBSTORAGE", "MEMORY", "NULL"));
        if (!in.accept("S3")) {
            in.expect("FILE", "(");
            return new BackupRequest.File(folder(in.closed(in.string()), in));
        }
        in.hideSecrets();
        in.expect("(");
        String url = in.string();
        if (url.contains("@") || url.contains("?")) {
            throw new QueryException(BAD_ARGUMENTS, "The URL of a backup takes neither a login nor parameters");
        }
        List<String> login = new ArrayList<>();
        while (in.accept(",") && !in.accept("NOSIGN")) {
            login.add(in.string());
        }
        in.expect(")");
        if (login.size() == 1 || login.size() > 3) {
            throw new QueryException(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "S3 takes (url [, key, secret [, token]])");
        }
        login.addAll(List.of("", "", ""));
        return new BackupRequest.Bucket(
                folder(url, in).replaceFirst("/+$", ""), login.get(0), login.get(1), login.get(2));
    }

    private static String folder(String path, Tokens in) {
        if (path.matches("(?i).*\\.(zip|zipx|tar|tgz|tzst|tar\\.\\w+)")) {
            throw in.unsupported("A backup is a folder. An archive");
        }
        return path;
    }
}

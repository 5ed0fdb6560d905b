package dev.freshet.sql.parser;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_DATETIME;

import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.sql.lexer.Keywords;
import dev.freshet.sql.lexer.Token;
import dev.freshet.sql.tree.Permission;
import dev.freshet.sql.tree.SettingRule;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.TimeSpan;
import dev.freshet.sql.tree.UserOptions;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The statements on users, roles and tokens, after the words that name their kind. */
final class UserParser {
    private static final Set<String> PASSWORDS = Keywords.words(
            "PLAINTEXT_PASSWORD SHA256_PASSWORD DOUBLE_SHA1_PASSWORD BCRYPT_PASSWORD SCRAM_SHA256_PASSWORD");
    private static final Pattern TIME =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?:[ T](\\d\\d:\\d\\d(?::\\d\\d)?))? *(\\S*)");
    private static final Map<String, String> ZONES =
            Map.of("", "Z", "UTC", "Z", "GMT", "Z", "MSK", "+03", "MSD", "+04");

    private UserParser() {}

    static Statement create(boolean replace, Tokens in) {
        in.hideSecrets();
        Statement.OnExists onExists = CreateParser.onExists(replace || in.accept("OR", "REPLACE"), in);
        return new Statement.CreateUser(in.list(UserParser::name), onExists, options(in));
    }

    static Statement alter(Tokens in) {
        in.hideSecrets();
        boolean ifExists = in.accept("IF", "EXISTS");
        List<String> names = in.list(GrantParser::grantee);
        String newName = names.size() == 1 && in.accept("RENAME", "TO") ? name(in) : null;
        return new Statement.AlterUser(names, ifExists, newName, options(in));
    }

    static Statement setDefaultRole(Tokens in) {
        UserOptions.Names roles = GrantParser.names(in);
        in.expect("TO");
        return new Statement.AlterUser(
                in.list(GrantParser::grantee),
                false,
                null,
                new UserOptions(UserOptions.MethodChange.NONE, List.of(), null, null, roles, null, null));
    }

    static Statement createRole(boolean replace, Tokens in) {
        Statement.OnExists onExists = CreateParser.onExists(replace || in.accept("OR", "REPLACE"), in);
        List<String> names = in.list(UserParser::name);
        in.skipCluster();
        in.refuseAny("A role with", Set.of("IN"));
        return new Statement.CreateRole(names, onExists, in.accept("SETTINGS") ? PolicyParser.rules(in) : null);
    }

    static Statement alterRole(Tokens in) {
        boolean ifExists = in.accept("IF", "EXISTS");
        String name = name(in);
        in.skipCluster();
        in.refuseAny("A role with", Set.of("ADD", "MODIFY", "DROP"));
        String newName = in.accept("RENAME", "TO") ? name(in) : null;
        return new Statement.AlterRole(name, ifExists, newName, in.accept("SETTINGS") ? PolicyParser.rules(in) : null);
    }

    static Statement drop(boolean roles, Tokens in) {
        boolean ifExists = in.accept("IF", "EXISTS");
        List<String> names = in.list(UserParser::name);
        in.skipCluster();
        return new Statement.DropAccounts(names, roles, ifExists);
    }

    static Statement createToken(Tokens in) {
        in.skipCluster();
        UserOptions.Deadline deadline = deadline(in);
        List<Permission> grants = grants(in);
        return new Statement.CreateToken(deadline == null ? deadline(in) : deadline, grants);
    }

    static Statement dropToken(Tokens in) {
        in.hideSecrets();
        boolean ifExists = in.accept("IF", "EXISTS");
        return new Statement.DropToken(in.at(Token.Kind.NUMBER) ? in.take().text() : text(in), ifExists);
    }

    static String name(Tokens in) {
        Position position = in.position();
        String name = in.at(Token.Kind.STRING) ? in.string() : in.name();
        if (name.isEmpty() || name.contains(":")) {
            throw new QueryException(
                    BAD_ARGUMENTS, position, "The name of a user or a role cannot be empty, or hold a colon");
        }
        return name;
    }

    private static UserOptions options(Tokens in) {
        UserOptions.MethodChange change = UserOptions.MethodChange.NONE;
        List<UserOptions.Method> methods = List.of();
        UserOptions.Deadline deadline = null;
        List<String> hosts = null;
        UserOptions.Names roles = null;
        String database = null;
        List<SettingRule> settings = null;
        while (true) {
            in.skipCluster();
            boolean isOpen = change == UserOptions.MethodChange.NONE;
            if (isOpen && in.accept("NOT", "IDENTIFIED")) {
                change = UserOptions.MethodChange.REPLACE;
                methods = List.of(new UserOptions.Method(UserOptions.Secret.NONE, "", "", null, null));
            } else if (isOpen && (in.at("IDENTIFIED") || in.at("ADD", "IDENTIFIED"))) {
                change = in.accept("ADD") ? UserOptions.MethodChange.ADD : UserOptions.MethodChange.REPLACE;
                in.take();
                methods = in.list(UserParser::method);
            } else if (isOpen && in.accept("RESET", "AUTHENTICATION", "METHODS", "TO", "NEW")) {
                change = UserOptions.MethodChange.KEEP_NEWEST;
            } else if (deadline == null && in.at("VALID")) {
                deadline = deadline(in);
            } else if (hosts == null && in.accept("HOST")) {
                hosts = in.accept("NONE") ? List.of() : in.list(UserParser::host);
            } else if (roles == null && in.accept("DEFAULT", "ROLE")) {
                roles = GrantParser.names(in);
            } else if (database == null && in.accept("DEFAULT", "DATABASE")) {
                database = in.accept("NONE") ? "" : in.name();
            } else if (settings == null && in.accept("SETTINGS")) {
                settings = PolicyParser.rules(in);
            } else {
                in.refuseAny("A user with", Set.of("GRANTEES", "IN"));
                return new UserOptions(change, methods, deadline, hosts, roles, database, settings);
            }
        }
    }

    private static UserOptions.Method method(Tokens in) {
        in.accept("WITH");
        UserOptions.Secret secret = in.accept("NO_PASSWORD")
                ? UserOptions.Secret.NONE
                : in.accept("SHA256_HASH") ? UserOptions.Secret.SHA256_HASH : UserOptions.Secret.PASSWORD;
        in.refuseAny(
                "Logging in with",
                Keywords.words("DOUBLE_SHA1_HASH BCRYPT_HASH LDAP KERBEROS SSL_CERTIFICATE SSH_KEY HTTP JWT"));
        if (secret == UserOptions.Secret.PASSWORD
                && PASSWORDS.contains(in.peek().key())) {
            in.take();
        }
        String text = "";
        if (secret != UserOptions.Secret.NONE) {
            in.expect("BY");
            Position position = in.position();
            text = text(in);
            if (secret == UserOptions.Secret.SHA256_HASH && !text.matches("\\p{XDigit}{64}")) {
                throw new QueryException(BAD_ARGUMENTS, position, "A sha256_hash is 64 hexadecimal digits");
            }
        }
        String salt = secret == UserOptions.Secret.SHA256_HASH && in.accept("SALT") ? in.string() : "";
        UserOptions.Deadline deadline = deadline(in);
        return new UserOptions.Method(
                text.isEmpty() ? UserOptions.Secret.NONE : secret, text, salt, deadline, grants(in));
    }

    private static String text(Tokens in) {
        return in.at("{") ? Parameters.text(in) : in.string();
    }

    private static @Nullable List<Permission> grants(Tokens in) {
        if (!in.accept("GRANTS")) {
            return null;
        }
        in.expect("(");
        return in.closed(GrantParser.permissions(in));
    }

    private static String host(Tokens in) {
        in.refuseAny("HOST", Set.of("NAME", "REGEXP", "LIKE"));
        if (in.at("ANY") || in.at("LOCAL")) {
            return in.take().key();
        }
        in.accept("IP");
        return in.string();
    }

    private static UserOptions.@Nullable Deadline deadline(Tokens in) {
        if (!in.accept("VALID")) {
            return null;
        }
        if (in.accept("UNTIL")) {
            Position position = in.position();
            String text = text(in).strip();
            return new UserOptions.Deadline(text.equalsIgnoreCase("infinity") ? null : time(text, position), null);
        }
        in.expect("FOR");
        TimeSpan span = TimeSpan.ZERO;
        do {
            in.accept("INTERVAL");
            TimeSpan more = RefreshParser.span(in);
            span = new TimeSpan(span.months() + more.months(), span.seconds() + more.seconds());
        } while (in.accept("+"));
        return new UserOptions.Deadline(null, span);
    }

    private static Instant time(String text, Position position) {
        Matcher parts = TIME.matcher(text);
        try {
            if (parts.matches()) {
                return LocalDateTime.parse(parts.group(1) + "T" + Objects.requireNonNullElse(parts.group(2), "00:00"))
                        .toInstant(ZoneOffset.of(ZONES.getOrDefault(parts.group(3), parts.group(3))));
            }
        } catch (DateTimeException impossible) {
            // The message below covers it.
        }
        throw new QueryException(
                CANNOT_PARSE_DATETIME,
                position,
                "VALID UNTIL takes a time such as '2030-01-31 12:00:00', in UTC or with an offset, or 'infinity'");
    }
}

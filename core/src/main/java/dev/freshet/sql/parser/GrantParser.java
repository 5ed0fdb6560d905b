package dev.freshet.sql.parser;

import static dev.freshet.error.ErrorCode.INVALID_GRANT;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.sql.lexer.Token;
import dev.freshet.sql.tree.Permission;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.UserOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** GRANT and REVOKE, after their first word. */
final class GrantParser {
    private GrantParser() {}

    static Statement grant(Tokens in) {
        in.skipCluster();
        in.refuse("CURRENT", "GRANTS");
        boolean ofPrivileges = hasOnBefore("TO", in);
        List<Permission> permissions = ofPrivileges ? permissions(in) : List.of();
        List<String> roles = ofPrivileges || in.accept("NONE") ? List.of() : in.list(UserParser::name);
        in.expect("TO");
        UserOptions.Names grantees = new UserOptions.Names(in.list(GrantParser::grantee), false);
        in.refuse("WITH", "ADMIN", "OPTION");
        boolean option = ofPrivileges && in.accept("WITH", "GRANT", "OPTION");
        boolean replace = in.accept("WITH", "REPLACE", "OPTION");
        return ofPrivileges
                ? new Statement.GrantPrivileges(true, permissions, grantees, option, replace)
                : new Statement.GrantRoles(true, new UserOptions.Names(roles, false), grantees, replace);
    }

    static Statement revoke(Tokens in) {
        in.skipCluster();
        in.refuse("ADMIN", "OPTION");
        boolean option = in.accept("GRANT", "OPTION", "FOR");
        if (option || hasOnBefore("FROM", in)) {
            List<Permission> permissions = permissions(in);
            in.expect("FROM");
            return new Statement.GrantPrivileges(false, permissions, names(in), option, false);
        }
        UserOptions.Names roles = names(in);
        in.expect("FROM");
        return new Statement.GrantRoles(false, roles, names(in), false);
    }

    private static boolean hasOnBefore(String end, Tokens in) {
        int i = 0;
        while (!in.peek(i).endsStatement() && !in.peek(i).is(end) && !in.peek(i).is("ON")) {
            i++;
        }
        return in.peek(i).is("ON");
    }

    /** {@code privilege, .. ON place, privilege, .. ON place, ..} */
    static List<Permission> permissions(Tokens in) {
        return in.list(GrantParser::onOnePlace).stream().flatMap(List::stream).toList();
    }

    private static List<Permission> onOnePlace(Tokens in) {
        Position position = in.position();
        List<Function<Place, List<Permission>>> privileges =
                in.accept("NONE") || in.accept("USAGE") ? List.of() : in.list(GrantParser::withColumns);
        in.expect("ON");
        Place place = in.accept("*", ".", "*") ? Place.EVERYWHERE : place(in);
        List<Permission> permissions = privileges.stream()
                .flatMap(privilege -> privilege.apply(place).stream())
                .toList();
        for (Permission permission : permissions) {
            if (permission.place().column() != null
                    && (place.table() == null
                            || !Set.of(Privilege.SELECT, Privilege.INSERT).contains(permission.privilege()))) {
                throw new QueryException(
                        NOT_IMPLEMENTED, position, "Only SELECT and INSERT on a table can be granted on columns");
            }
            if (permission.parts().isEmpty()) {
                throw new QueryException(
                        INVALID_GRANT,
                        position,
                        "%s cannot be granted on a %s"
                                .formatted(permission.privilege(), place.table() == null ? "database" : "table"));
            }
        }
        return permissions;
    }

    private static Function<Place, List<Permission>> withColumns(Tokens in) {
        Privilege privilege = privilege(in);
        List<String> columns = in.at("(") ? in.parenthesized(Tokens::columnName) : List.of();
        return place -> (columns.isEmpty() ? Stream.of(place) : columns.stream().map(place::column))
                .map(each -> new Permission(privilege, each))
                .toList();
    }

    static Place place(Tokens in) {
        if (in.accept("*")) {
            return new Place(Place.CURRENT, null);
        }
        String first = in.name();
        Place place =
                !in.accept(".") ? new Place(Place.CURRENT, first) : new Place(first, in.accept("*") ? null : in.name());
        if (in.at("*")) {
            throw in.unsupported("A grant on a pattern of names");
        }
        return place;
    }

    private static Privilege privilege(Tokens in) {
        Position position = in.position();
        List<String> words = new ArrayList<>();
        while (in.at(Token.Kind.WORD) && !in.at("ON")) {
            words.add(in.take().key());
        }
        if (words.isEmpty()) {
            throw in.expected("a privilege such as SELECT");
        }

        String name = String.join(" ", words);
        return Privilege.find(name)
                .orElseThrow(() ->
                        new QueryException(NOT_IMPLEMENTED, position, "The privilege " + name + " is not supported"));
    }

    static String grantee(Tokens in) {
        return in.accept("CURRENT_USER") || in.accept("CURRENTUSER", "(", ")") ? "" : UserParser.name(in);
    }

    /** {@code NONE}, {@code name, ..} or {@code ALL [EXCEPT name, ..]}. */
    static UserOptions.Names names(Tokens in) {
        boolean all = in.accept("ALL");
        boolean listed = all ? in.accept("EXCEPT") : !in.accept("NONE");
        return new UserOptions.Names(listed ? in.list(GrantParser::grantee) : List.of(), all);
    }
}

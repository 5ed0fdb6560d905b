package dev.freshet.sql.parser;

import dev.freshet.sql.lexer.Token;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.SettingRule;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.UserOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The statements on row policies and settings profiles, after CREATE, ALTER, DROP or SHOW CREATE. */
final class PolicyParser {
    private PolicyParser() {}

    static boolean acceptPolicy(Tokens in) {
        return in.accept("ROW", "POLICY") || in.acceptBeforeName("POLICY");
    }

    static boolean acceptProfile(Tokens in) {
        return in.accept("SETTINGS", "PROFILE")
                || (in.at("PROFILE")
                        && (in.peek(1).isName() || in.peek(1).is(Token.Kind.STRING))
                        && in.accept("PROFILE"));
    }

    private static Statement.Defining mode(@Nullable Boolean replace, Tokens in) {
        if (replace == null) {
            return in.accept("IF", "EXISTS") ? Statement.Defining.ALTER_IF_EXISTS : Statement.Defining.ALTER;
        }
        return Statement.Defining.valueOf(
                CreateParser.onExists(replace || in.accept("OR", "REPLACE"), in).name());
    }

    /** @param replace is null for ALTER */
    static Statement policy(@Nullable Boolean replace, Tokens in) {
        Statement.Defining mode = mode(replace, in);
        List<Statement.PolicyName> names = policyNames(in);
        String newName = replace == null && in.accept("RENAME", "TO") ? UserParser.name(in) : null;
        in.inlineFunctions();
        Boolean restrictive = null;
        Expr condition = null;
        UserOptions.Names holders = null;
        while (true) {
            if (restrictive == null && in.accept("AS")) {
                restrictive = in.accept("RESTRICTIVE");
                if (!restrictive) {
                    in.expect("PERMISSIVE");
                }
            } else if (condition == null && in.accept("USING")) {
                condition = ExpressionParser.expression(in);
            } else if (holders == null && in.accept("TO")) {
                holders = GrantParser.names(in);
            } else if (!in.accept("FOR", "SELECT")) {
                in.refuseAny("A row policy with", Set.of("FOR", "WITH", "IN"));
                return new Statement.DefinePolicy(names, mode, newName, condition, restrictive, holders);
            }
        }
    }

    /** {@code a, b ON t, c ON db.*} */
    static List<Statement.PolicyName> policyNames(Tokens in) {
        List<Statement.PolicyName> names = new ArrayList<>();
        do {
            List<String> group = in.list(UserParser::name);
            in.skipCluster();
            in.expect("ON");
            Place place = GrantParser.place(in);
            group.forEach(name -> names.add(new Statement.PolicyName(name, place)));
        } while (in.accept(","));
        in.skipCluster();
        return List.copyOf(names);
    }

    /** @param replace is null for ALTER */
    static Statement profile(@Nullable Boolean replace, Tokens in) {
        Statement.Defining mode = mode(replace, in);
        List<String> names = in.list(UserParser::name);
        in.skipCluster();
        in.refuseAny("A settings profile with", Set.of("RENAME", "IN", "ADD", "MODIFY", "DROP"));
        List<SettingRule> rules = in.accept("SETTINGS") ? rules(in) : null;
        return new Statement.DefineProfile(names, mode, rules, in.accept("TO") ? GrantParser.names(in) : null);
    }

    /** What follows SETTINGS in a profile, a user or a role. */
    static List<SettingRule> rules(Tokens in) {
        return in.accept("NONE") ? List.of() : in.list(PolicyParser::rule);
    }

    private static SettingRule rule(Tokens in) {
        if (in.accept("PROFILE") || in.accept("INHERIT")) {
            in.accept("=");
            return new SettingRule(UserParser.name(in), true, null, null, null, false);
        }
        String name = in.name();
        String value = in.accept("=") ? SettingsParser.value(in) : null;
        String min = bound("MIN", in);
        String max = bound("MAX", in);
        boolean fixed = in.accept("CONST") || in.accept("READONLY");
        // Under readonly, every setting but that one can be changed anyway.
        in.accept("CHANGEABLE_IN_READONLY");
        in.refuse("WRITABLE");
        return new SettingRule(name, false, value, min, max, fixed);
    }

    private static @Nullable String bound(String word, Tokens in) {
        if (!in.accept(word)) {
            return null;
        }
        in.accept("=");
        return SettingsParser.value(in);
    }
}

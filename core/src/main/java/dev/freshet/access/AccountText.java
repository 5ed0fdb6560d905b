package dev.freshet.access;

import static java.util.stream.Collectors.joining;

import dev.freshet.sql.tree.SettingRule;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.ValuePrinter;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Users and roles as the statements that would make them, less their secrets. */
public final class AccountText {
    private static final String OPTION = " WITH GRANT OPTION";

    private AccountText() {}

    public static Stream<String> grants(Accounts accounts, Account account) {
        String name = Quoting.identifier(account.name());
        List<Rights.Step> passedOn = account.grantable().steps();
        String roles = roleNames(accounts, account.roles());
        List<Rights.Step> held = account.rights().steps();
        // Each REVOKE must follow the wider GRANT that it cuts into, and the grant options come after all rights.
        Stream<String> rights = held.stream()
                .map(step -> step.grants()
                        ? "GRANT %s TO %s%s".formatted(step, name, passedOn.equals(held) ? OPTION : "")
                        : "REVOKE %s FROM %s".formatted(step, name));
        Stream<String> options = passedOn.stream()
                .filter(step -> !passedOn.equals(held))
                .map(step -> step.grants()
                        ? "GRANT %s TO %s%s".formatted(step, name, OPTION)
                        : "REVOKE GRANT OPTION FOR %s FROM %s".formatted(step, name));
        return Stream.concat(
                Stream.concat(rights, options),
                roles.isEmpty() ? Stream.empty() : Stream.of("GRANT %s TO %s".formatted(roles, name)));
    }

    public static String create(Accounts accounts, Account account) {
        Profile user = account.profile();
        String name = Quoting.identifier(account.name());
        String rules = settings(Optional.ofNullable(accounts.profiles().get(account.id()))
                .map(SettingsProfile::rules)
                .orElse(List.of()));
        if (user == null) {
            return "CREATE ROLE " + name + rules;
        }
        StringBuilder text = new StringBuilder("CREATE USER " + name);
        if (!user.credentials().isEmpty()) {
            text.append(user.credentials().stream()
                    .map(AccountText::method)
                    .collect(joining(", ", " IDENTIFIED WITH ", "")));
        }
        if (!user.hosts().equals(Profile.NEW.hosts())) {
            text.append(" HOST ")
                    .append(
                            user.hosts().isEmpty()
                                    ? "NONE"
                                    : user.hosts().stream()
                                            .map(host ->
                                                    host.matches("ANY|LOCAL") ? host : "IP " + Quoting.string(host))
                                            .collect(joining(", ")));
        }
        String roles = roleNames(accounts, user.roles());
        if (!user.allRolesBut() || !roles.isEmpty()) {
            text.append(" DEFAULT ROLE ")
                    .append(user.allRolesBut() ? "ALL EXCEPT " + roles : roles.isEmpty() ? "NONE" : roles);
        }
        if (!user.database().isEmpty()) {
            text.append(" DEFAULT DATABASE ").append(Quoting.identifier(user.database()));
        }
        if (!user.settings().isEmpty()) {
            text.append(user.settings().entrySet().stream()
                    .map(each -> each.getKey() + " = " + Quoting.string(each.getValue()))
                    .collect(joining(", ", " SETTINGS ", "")));
        }
        return text + rules;
    }

    public static String create(Accounts accounts, RowPolicy policy) {
        return "CREATE ROW POLICY " + policy.title() + (policy.restrictive() ? " AS restrictive" : "")
                + (policy.condition() == null ? "" : " FOR SELECT USING " + policy.condition())
                + holders(accounts, policy.holders());
    }

    public static String create(Accounts accounts, SettingsProfile profile) {
        return "CREATE SETTINGS PROFILE " + Quoting.identifier(String.valueOf(profile.name()))
                + settings(profile.rules()) + holders(accounts, profile.holders());
    }

    private static String settings(List<SettingRule> rules) {
        return rules.isEmpty()
                ? ""
                : rules.stream().map(SettingRule::toString).collect(joining(", ", " SETTINGS ", ""));
    }

    private static String holders(Accounts accounts, Holders holders) {
        String names = roleNames(accounts, holders.ids());
        return holders.allBut()
                ? " TO ALL" + (names.isEmpty() ? "" : " EXCEPT " + names)
                : names.isEmpty() ? "" : " TO " + names;
    }

    private static String method(Credential credential) {
        return credential.method()
                + (credential.validUntil() == 0
                        ? ""
                        : " VALID UNTIL '"
                                + ValuePrinter.plain(
                                        new Type.DateTime64(0, null), Instant.ofEpochSecond(credential.validUntil()))
                                + "'")
                + (credential.limit() == null ? "" : " GRANTS (" + credential.limit() + ")");
    }

    private static String roleNames(Accounts accounts, Set<Long> ids) {
        return accounts.names(ids).stream().map(Quoting::identifier).collect(joining(", "));
    }
}

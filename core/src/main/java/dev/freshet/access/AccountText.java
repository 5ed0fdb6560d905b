package dev.freshet.access;

import static java.util.stream.Collectors.joining;

import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.ValuePrinter;
import java.time.Instant;
import java.util.List;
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
        if (user == null) {
            return "CREATE ROLE " + name;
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
        return text.toString();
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
        return ids.stream()
                .flatMap(id -> accounts.find(id).stream())
                .map(role -> Quoting.identifier(role.name()))
                .sorted()
                .collect(joining(", "));
    }
}

package dev.freshet.system.tables;

import dev.freshet.access.Account;
import dev.freshet.access.Accounts;
import dev.freshet.access.Holders;
import dev.freshet.plan.Plan;
import dev.freshet.sql.printer.LoggedText;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.system.Rows;
import dev.freshet.system.SystemCatalog;
import dev.freshet.system.Visibility;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The system tables of row policies, settings profiles and a session's roles. */
final class PolicyTables {
    private static final String HOLDERS =
            "apply_to_all UInt8, apply_to_list Array(String), apply_to_except Array(String)";

    private PolicyTables() {}

    static void addTo(SystemCatalog catalog) {
        Visibility ofProfiles = Visibility.needing(Privilege.SHOW_SETTINGS_PROFILES);
        catalog.add(
                "row_policies",
                Visibility.needing(Privilege.SHOW_ROW_POLICIES),
                read -> policies(read.state().accounts()));
        catalog.add(
                "settings_profiles", ofProfiles, read -> profiles(read.state().accounts()));
        catalog.add(
                "settings_profile_elements",
                ofProfiles,
                read -> elements(read.state().accounts()));
        catalog.add(
                "current_roles",
                Visibility.OPEN,
                read -> roles(read.reader().roles().stream()
                        .filter(role -> read.reader().user().roles().contains(role.id()))));
        catalog.add("enabled_roles", Visibility.OPEN, read -> roles(read.reader().roles().stream()));
    }

    private static Plan roles(Stream<Account> roles) {
        return Rows.lines("role_name", roles.map(Account::name));
    }

    private static List<@Nullable Object> withHolders(Accounts accounts, Holders holders, List<@Nullable Object> row) {
        List<String> names = accounts.names(holders.ids());
        List<@Nullable Object> whole = new ArrayList<>(row);
        whole.addAll(List.of(
                Rows.flag(holders.allBut()),
                holders.allBut() ? List.of() : names,
                holders.allBut() ? names : List.of()));
        return whole;
    }

    private static Plan policies(Accounts accounts) {
        return Rows.table(
                "name String, short_name String, database String, table String, id UUID, select_filter Nullable(String), is_restrictive UInt8, "
                        + HOLDERS,
                accounts.policies().values().stream()
                        .map(policy -> withHolders(
                                accounts,
                                policy.holders(),
                                Rows.row(
                                        policy.title(),
                                        policy.name(),
                                        policy.place().database(),
                                        Objects.requireNonNullElse(
                                                policy.place().table(), ""),
                                        new UUID(0, policy.id()),
                                        policy.condition(),
                                        Rows.flag(policy.restrictive())))));
    }

    private static Plan profiles(Accounts accounts) {
        return Rows.table(
                "name String, id UUID, num_elements UInt64, " + HOLDERS,
                accounts.profiles().values().stream()
                        .filter(profile -> profile.name() != null)
                        .map(profile -> withHolders(
                                accounts,
                                profile.holders(),
                                Rows.row(
                                        profile.name(),
                                        new UUID(0, profile.id()),
                                        BigInteger.valueOf(profile.rules().size())))));
    }

    private static Plan elements(Accounts accounts) {
        return Rows.table(
                """
                profile_name Nullable(String), user_name Nullable(String), role_name Nullable(String), setting_name Nullable(String),
                value Nullable(String), min Nullable(String), max Nullable(String), writability Nullable(String), inherit_profile Nullable(String)""",
                accounts.profiles().values().stream()
                        .flatMap(profile -> profile.rules().stream()
                                .map(rule -> Rows.row(
                                        profile.name(),
                                        accounts.find(profile.id())
                                                .filter(Accounts.Kind.USER::covers)
                                                .map(Account::name)
                                                .orElse(null),
                                        accounts.find(profile.id())
                                                .filter(Accounts.Kind.ROLE::covers)
                                                .map(Account::name)
                                                .orElse(null),
                                        rule.inherits() ? null : rule.name(),
                                        rule.value() == null ? null : LoggedText.ofSetting(rule.name(), rule.value()),
                                        rule.min(),
                                        rule.max(),
                                        rule.fixed() ? "CONST" : null,
                                        rule.inherits() ? rule.name() : null))));
    }
}

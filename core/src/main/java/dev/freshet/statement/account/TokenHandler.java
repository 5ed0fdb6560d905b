package dev.freshet.statement.account;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static java.util.Objects.requireNonNull;

import dev.freshet.access.Account;
import dev.freshet.access.Accounts;
import dev.freshet.access.Authority;
import dev.freshet.access.Credential;
import dev.freshet.access.Secret;
import dev.freshet.collect.Lists;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.statement.Reply;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.system.Rows;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** CREATE TOKEN and DROP TOKEN. */
public record TokenHandler(Caller caller, Reply reply) {
    /** An expired token stays listed this long, so that its owner can see why a script fails. */
    private static final Duration KEPT_AFTER_EXPIRY = Duration.ofHours(1);

    private static final Duration LONGEST_LIFE = Duration.ofDays(36_525);

    public void create(Statement.CreateToken create) {
        Instant now = caller.now();
        Duration life = caller.settings().get(QuerySettings.TOKEN_LIFE);
        // A deadline beyond DateTime64 would make system.users unreadable for everyone.
        if (create.deadline() == null && life.compareTo(LONGEST_LIFE) > 0) {
            throw new QueryException(
                    BAD_ARGUMENTS, QuerySettings.TOKEN_LIFE.name() + " can be at most 100 years, or 0 for ever");
        }
        long validUntil = create.deadline() != null
                ? create.deadline().from(now)
                : life.isZero() ? 0 : now.plus(life).getEpochSecond();
        String text = Secret.randomText();
        AccountChanges.commit(caller, write -> {
            Credential token = new Credential(
                    write.newId(),
                    true,
                    Secret.ofToken(text),
                    now.getEpochSecond(),
                    validUntil,
                    GrantHandler.limit(caller, create.grants()));
            return accounts -> {
                Account user = AccountChanges.get(caller, accounts, Accounts.Kind.USER, "");
                List<Credential> kept = user.user().credentials();
                Instant cutOff = kept.size() < UserHandler.MAX_METHODS ? now.minus(KEPT_AFTER_EXPIRY) : now;
                return accounts.with(user.with(user.user()
                        .with(UserHandler.checked(Lists.concat(
                                kept.stream()
                                        .filter(each -> !each.token() || !each.hasExpired(cutOff))
                                        .toList(),
                                List.of(token))))));
            };
        });
        try (Snapshot snapshot = caller.read()) {
            reply.emit(
                    snapshot,
                    Rows.table(
                            "token String, valid_until DateTime64(0)",
                            Stream.of(Rows.row(text, Instant.ofEpochSecond(validUntil)))));
        }
    }

    /** By its id, or by its text, which is all that one may know of a leaked token. Other users' tokens need ALTER USER. */
    public void drop(Statement.DropToken drop) {
        Authority authority = caller.authority();
        Predicate<Credential> isMeant = each -> each.token()
                && (Long.toString(each.id()).equals(drop.token())
                        || requireNonNull(each.secret()).matches(drop.token()));
        AccountChanges.commit(caller, write -> accounts -> {
            List<Account> owners = accounts.all(Accounts.Kind.USER).stream()
                    .filter(user ->
                            user.id() == authority.user().id() || authority.has(Privilege.ALTER_USER, Place.EVERYWHERE))
                    .filter(user -> user.user().credentials().stream().anyMatch(isMeant))
                    .toList();
            if (owners.isEmpty() && !drop.ifExists()) {
                throw new QueryException(BAD_ARGUMENTS, "There is no such token. SHOW TOKENS gives the ids");
            }
            return AccountChanges.changeEach(
                    accounts,
                    owners,
                    user -> user.with(user.user()
                            .with(user.user().credentials().stream()
                                    .filter(isMeant.negate())
                                    .toList())));
        });
    }
}

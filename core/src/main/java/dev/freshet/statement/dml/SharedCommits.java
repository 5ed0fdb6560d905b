package dev.freshet.statement.dml;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.Schema;
import dev.freshet.context.Cancellation;
import dev.freshet.error.QueryException;
import dev.freshet.statement.Caller;
import dev.freshet.storage.commit.Write;
import dev.freshet.system.Counters;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Lets small INSERTs into one table share a commit. The first to come leads: it takes the lock, and then does its own work and that of all who
 * have lined up meanwhile, in their order. Nobody waits for others to come, so a lone INSERT loses nothing. Any error aborts the whole
 * transaction, so after one each statement runs again on its own, and gets its own outcome.
 */
public final class SharedCommits {
    private static final int MAX_MEMBERS = 256;
    private static final long MILLIS_BETWEEN_CHECKS = 50;

    private enum Turn {
        LEAD,
        COMMITTED,
        ALONE
    }

    private record Member(Caller caller, Consumer<Write> work, CompletableFuture<Turn> turn) {}

    /** For each table that has a leader, those who wait for it. */
    private final Map<Long, Deque<Member>> lines = new HashMap<>();

    private final Counters counters;

    public SharedCommits(Counters counters) {
        this.counters = counters;
    }

    /**
     * Does the work and commits it, or returns false if the caller must do so on its own. The work may run on another thread.
     *
     * @param locks names what the work writes, which is the same for all INSERTs into the table
     */
    boolean run(
            long tableId,
            Caller caller,
            Function<Schema, Collection<? extends Definition>> locks,
            Consumer<Write> work) {
        Member own = new Member(caller, work, new CompletableFuture<>());
        caller.cancellation().noteWait();
        Turn turn = join(tableId, own) ? Turn.LEAD : await(tableId, own);
        if (turn != Turn.LEAD) {
            return turn == Turn.COMMITTED;
        }
        List<Member> members = new ArrayList<>(List.of(own));
        try (Write write = caller.write(locks)) {
            take(tableId, members);
            return commit(write, members);
        } finally {
            members.forEach(member -> member.turn.complete(Turn.ALONE));
            handOver(tableId);
        }
    }

    private boolean commit(Write write, List<Member> members) {
        if (members.size() == 1) {
            members.get(0).work.accept(write);
            write.commit();
            return true;
        }
        try {
            // A member that is cancelled must not have to wait for another's work, so it stops them all.
            Cancellation any = Cancellation.anyOf(
                    members.stream().map(member -> member.caller.cancellation()).toList());
            write.transaction().serve(any);
            for (Member member : members) {
                any.check();
                member.work.accept(write);
            }
            // From here on it is too late for any one of them to be cancelled.
            write.transaction().serve(new Cancellation());
            members.forEach(member -> member.caller.join(write));
            write.commit();
        } catch (RuntimeException | Error failure) {
            if (!write.reachedCommit()) {
                return false;
            }
            // The commit may have taken effect, so nobody may try again.
            members.forEach(member -> member.turn.completeExceptionally(failure));
            throw failure;
        }
        counters.add(Counters.Event.SHARED_INSERT, members.size());
        members.forEach(member -> member.turn.complete(Turn.COMMITTED));
        return true;
    }

    /** Returns whether the member leads. If not, it is now in line. */
    private synchronized boolean join(long tableId, Member member) {
        Deque<Member> line = lines.putIfAbsent(tableId, new ArrayDeque<>());
        if (line != null) {
            line.addLast(member);
        }
        return line == null;
    }

    private synchronized void take(long tableId, List<Member> members) {
        Deque<Member> line = requireNonNull(lines.get(tableId));
        while (!line.isEmpty() && members.size() < MAX_MEMBERS) {
            members.add(line.removeFirst());
        }
    }

    private synchronized void handOver(long tableId) {
        Member next = requireNonNull(lines.get(tableId)).pollFirst();
        if (next == null) {
            lines.remove(tableId);
        } else {
            next.turn.complete(Turn.LEAD);
        }
    }

    private synchronized boolean leave(long tableId, Member member) {
        Deque<Member> line = lines.get(tableId);
        return line != null && line.remove(member);
    }

    /** A member that is cancelled leaves the line. Once a leader has taken it, it must wait for the outcome. */
    private Turn await(long tableId, Member member) {
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return member.turn.get(MILLIS_BETWEEN_CHECKS, TimeUnit.MILLISECONDS);
                } catch (ExecutionException failure) {
                    throw QueryException.of(requireNonNull(failure.getCause()));
                } catch (InterruptedException | TimeoutException waiting) {
                    interrupted |= waiting instanceof InterruptedException;
                    if ((interrupted || member.caller.cancellation().isDue()) && leave(tableId, member)) {
                        return Turn.ALONE;
                    }
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}

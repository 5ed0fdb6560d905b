package dev.freshet.format.read;

import dev.freshet.analyze.Analyzer;
import dev.freshet.engine.duckdb.Transaction;

/** Data that was received in full, and can be planned once a transaction is open. */
public interface ReceivedRows {
    InputRows rows(Transaction transaction, Analyzer analyzer);
}

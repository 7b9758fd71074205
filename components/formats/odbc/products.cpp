#include "components/formats/odbc/products.hpp"

namespace rowturn {

const Product& Product::called(std::string_view dbms_name) {
  const auto mysql = [](std::string_view name) {
    return Product{.name = name,
                   .types = kMySqlTypes,
                   .catalog = kMySqlCatalog,
                   .settings = "Charset=utf8mb4;No_Cache=1",
                   .session = {"SET time_zone = '+00:00', sql_mode = CONCAT(@@sql_mode, ',STRICT_ALL_TABLES')",
                               // At this level a DELETE also locks the gaps between rows.
                               "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ"},
                   .timestamps_are_zoned = true,
                   .row_faults = {{1264, 1265}, {1364, 1366}, {3819, 3819}}};
  };
  static const std::vector<Product> kProducts{
      {.name = "PostgreSQL",
       .types = kPostgresTypes,
       .catalog = kPostgresCatalog,
       // Unless told otherwise, the driver holds the whole result, makes up sizes (NUMERIC becomes NUMERIC(28,6)),
       // calls bools text, changes line ends and wraps each statement in a savepoint of its own.
       .settings = "UseDeclareFetch=1;Fetch=16;NumericAs=-1;MaxVarcharSize=0;MaxLongVarcharSize=0;UnknownSizes=0;"
                   "BoolsAsChar=0;LFConversion=0;ByteaAsLongVarBinary=1;Protocol=7.4-0",
       .session = {"SET client_encoding = 'UTF8'; SET TIME ZONE 'UTC'; SET bytea_output = hex",
                   // Otherwise a cursor's query is planned for its first rows.
                   "SET cursor_tuple_fraction = 1",
                   // A DELETE that has waited for the lock must see the rows that were committed meanwhile.
                   "SET default_transaction_isolation = 'read committed'"},
       .packs_rows = true,
       .prefers_long_inserts = true,
       .counts_inserted_rows = true,
       .lock = "LOCK TABLE {} IN SHARE ROW EXCLUSIVE MODE",
       .before_commit = "SET CONSTRAINTS ALL IMMEDIATE"},
      {.name = "SQLite",
       .types = kSqliteTypes,
       .catalog = kSqliteCatalog,
       // Without LongNames the driver cuts a name at its dot; with it, SQLite must be told not to add the table's.
       .settings = "StepAPI=1;LongNames=1",
       .session = {"PRAGMA full_column_names = OFF", "PRAGMA short_column_names = ON",
                   // A spill would wait for the lock that a source on the same file holds.
                   "PRAGMA cache_spill = OFF"},
       // The driver gives only 15 digits of a float, and ends a text at a NUL character.
       .exact_text = "CASE typeof({0}) WHEN 'real' THEN quote({0}) WHEN 'text' THEN "
                     "CASE WHEN instr({0}, char(0)) OR unicode({0}) = 1 THEN char(1) || json_quote({0}) ELSE {0} END "
                     "ELSE {0} END",
       .escapes_texts = true,
       .loosely_typed = true,
       .counts_inserted_rows = true,
       .row_faults = {{18, 20}}},
      mysql("MariaDB"),
      mysql("MySQL"),
      {.name = "Microsoft SQL Server",
       .types = kSqlServerTypes,
       .catalog = kSqlServerCatalog,
       .session = {"SET DATEFORMAT ymd; SET NOCOUNT OFF"},
       .has_coarse_datetimes = true,
       .shortens_years = true,
       .errors_come_as_warnings = true,
       .counts_inserted_rows = true,
       .readers_wait_for_writers = true,
       .delete_all = "DELETE FROM {} WITH (TABLOCKX)",
       // SAVE does not open the driver's implicit transaction, and BEGIN opens two.
       .savepoint = "IF @@TRANCOUNT = 0 BEGIN BEGIN TRAN; IF @@TRANCOUNT = 2 COMMIT END; SAVE TRAN rowturn",
       .rollback = "ROLLBACK TRAN rowturn",
       .release = "",
       // A key too long for its index, a text too long for its column, failed conversions, and RAISERROR.
       .row_faults = {{1946, 1946}, {2628, 2628}, {8114, 8114}, {8169, 8169}, {50'000, 50'000}},
       // Types that do not convert, and values for a rowversion or an identity, or none where one is needed.
       .table_faults = {206, 257, 273, 544, 545}},
      {.name = "Oracle",
       .types = kOracleTypes,
       .catalog = kOracleCatalog,
       .session = {"ALTER SESSION SET NLS_NUMERIC_CHARACTERS = '.,' NLS_DATE_FORMAT = 'YYYY-MM-DD HH24:MI:SS' "
                   "NLS_TIMESTAMP_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF' "
                   "NLS_TIMESTAMP_TZ_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF' TIME_ZONE = 'UTC'"},
       .empty_text_is_null = true,
       .lock = "LOCK TABLE {} IN EXCLUSIVE MODE",
       .creating_commits = true,
       .release = "",
       .row_faults = {{1400, 1400}, {2290, 2291}, {12'899, 12'899}, {20'000, 20'999}}},
      {.name = "Snowflake",
       .types = kSnowflakeTypes,
       .session = {"ALTER SESSION SET TIMEZONE = 'UTC'"},
       .creating_commits = true},
      {.name = "DuckDB", .types = kDuckDbTypes},
      {},
  };
  return *std::ranges::find_if(kProducts, [&](const Product& product) { return dbms_name.starts_with(product.name); });
}

}  // namespace rowturn

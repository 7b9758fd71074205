#include "pipelines/sql/dialect.hpp"

namespace rowturn::sql {

const Words& standard_words() {
  static const Words kStandard{
      // Statements
      {"insert", "{0}{1}{2}"},  // INSERT INTO, WITH and SELECT
      {"transaction", "START TRANSACTION;{0}COMMIT;"},
      {"temporary name", "{0}"},
      {"temporary table", "CREATE LOCAL TEMPORARY TABLE {0} AS (\n{1}{2}\n) WITH DATA"},  // its name, WITH and SELECT
      {"lone statement", "{0}"},
      {"row", "SELECT {0} FROM (VALUES (0)) one (n)"},
      {"nulls first", "{0}{1} NULLS FIRST"},
      {"nulls last", "{0}{1} NULLS LAST"},
      {"by code point", "{0}"},
      {"ordered step", "{0}"},
      {"fail", "CAST({0} AS INTEGER) = 0"},  // an error that shows the text, unless that is null
      // Constants and conversions
      {"text", "{0}"},
      {"date", "DATE {0}"},
      {"timestamp", "TIMESTAMP {0}"},
      {"NaN or infinity", ""},
      {"largest float", "1.7976931348623157e308"},
      {"long integer", "{0}"},
      {"has one of", "{0} SIMILAR TO '%[{1}]%'"},
      // The standard cannot try a cast, so these fail by themselves.
      {"not a number", "CAST({0} AS {1}) IS NULL AND {0} IS NOT NULL"},
      {"not a timestamp", "CAST({0} AS TIMESTAMP) IS NULL AND {0} IS NOT NULL"},
      {"text to timestamp", "CAST({0} AS TIMESTAMP)"},
      {"timestamp to date", "CAST({0} AS DATE)"},
      {"date to timestamp", "CAST({0} AS TIMESTAMP)"},
      {"to text", "CAST({0} AS VARCHAR(4000))"},
      {"decimal to text", "CAST(CAST({0} AS DECIMAL(38,{1})) AS VARCHAR(41))"},
      {"date to text", "CAST({0} AS VARCHAR(10))"},
      {"timestamp to text",
       "TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM CAST(CAST({0} AS TIMESTAMP(6)) AS VARCHAR(26))))"},
      {"float to text", "{0}"},                        // from "to text" of it, and the float itself
      {"count", "{0}"},                                // an int64 as an argument
      {"operand", "CAST({0} AS BIGINT)"},              // the database may hold an int64 in 32 bits
      {"wide operand", "CAST({0} AS DECIMAL(38,0))"},  // for a result that may not fit 64 bits
      // Operators
      {"join", "{0} || {1}"},
      {"integer /", "{0} / {1}"},
      {"decimal /", "CAST({0} / {1} AS DECIMAL(38,{2}))"},
      {"integer %", "MOD({0}, {1})"},
      {"decimal %", "MOD({0}, {1})"},
      {"float %", "MOD({0}, {1})"},
      {"&", "{0} & {1}"},
      {"|", "{0} | {1}"},
      {"^", "{0} ^ {1}"},
      {"~", "-1 - {0}"},
      // Functions, by their SSIS names
      {"ABS", "ABS({0})"},
      {"CEILING", "CEIL({0})"},
      {"FLOOR", "FLOOR({0})"},
      {"ROUND", "ROUND({0}, {1})"},
      {"float ROUND", "ROUND({0}, {1})"},
      {"SIGN", "CAST(SIGN({0}) AS INTEGER)"},
      {"EXP", "EXP({0})"},
      {"LN", "LN({0})"},
      {"LOG", "LOG10({0})"},
      {"SQRT", "SQRT({0})"},
      {"SQUARE", "POWER({0}, 2)"},
      {"POWER", "POWER({0}, {1})"},
      {"LEN", "CHAR_LENGTH({0})"},
      {"UPPER", "UPPER({0})"},
      {"LOWER", "LOWER({0})"},
      {"TRIM", "TRIM({0})"},
      {"LTRIM", "TRIM(LEADING FROM {0})"},
      {"RTRIM", "TRIM(TRAILING FROM {0})"},
      {"LEFT", "SUBSTRING({0} FROM 1 FOR {1})"},
      {"RIGHT", "SUBSTRING({0} FROM CHAR_LENGTH({0}) - {1} + 1)"},
      {"SUBSTRING", "SUBSTRING({0} FROM {1} FOR {2})"},
      {"REPLACE", "REPLACE({0}, {1}, {2})"},
      {"first FINDSTRING", "POSITION({1} IN {0})"},
      {"GETDATE", "LOCALTIMESTAMP"},
      // Dates: DATEPART, DATEADD and DATEDIFF are made of these
      {"part", "EXTRACT({1} FROM {0})"},
      {"second", "CAST(FLOOR(EXTRACT(SECOND FROM {0})) AS INTEGER)"},
      {"millisecond", "MOD(CAST(FLOOR(EXTRACT(SECOND FROM {0}) * 1000) AS INTEGER), 1000)"},
      {"days between", ""},
      {"new year", ""},
      {"add", "{0} + {1} * INTERVAL '1' {2}"},
      {"add milliseconds", "{0} + {1} * INTERVAL '0.001' SECOND"},
      // Aggregates
      {"integer sum", "SUM({0})"},
      {"min of bool", "MIN({0})"},
      {"max of bool", "MAX({0})"},
      {"var_samp", "VAR_SAMP({0})"},
      {"var_pop", "VAR_POP({0})"},
      {"stddev_samp", "STDDEV_SAMP({0})"},
      {"stddev_pop", "STDDEV_POP({0})"},
      {"group_concat", "LISTAGG({0}, ',') WITHIN GROUP (ORDER BY {1})"},
  };
  return kStandard;
}

}  // namespace rowturn::sql

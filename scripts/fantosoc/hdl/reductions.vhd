-- Stands in for ieee.std_logic_misc in synthesis, where GHDL 2.0 lacks its reductions.
library ieee;
use ieee.std_logic_1164.all;

package fantosoc_reductions is
  function and_reduce (arg : std_logic_vector) return std_ulogic;
  function or_reduce (arg : std_logic_vector) return std_ulogic;
  function xor_reduce (arg : std_logic_vector) return std_ulogic;
  function nand_reduce (arg : std_logic_vector) return std_ulogic;
  function nor_reduce (arg : std_logic_vector) return std_ulogic;
  function xnor_reduce (arg : std_logic_vector) return std_ulogic;
end package;

package body fantosoc_reductions is
  function or_reduce (arg : std_logic_vector) return std_ulogic is
    variable any_set : std_ulogic := '0';
  begin
    for index in arg'range loop
      any_set := any_set or arg(index);
    end loop;
    return any_set;
  end function;

  function xor_reduce (arg : std_logic_vector) return std_ulogic is
    variable odd : std_ulogic := '0';
  begin
    for index in arg'range loop
      odd := odd xor arg(index);
    end loop;
    return odd;
  end function;

  function and_reduce (arg : std_logic_vector) return std_ulogic is
  begin
    return not or_reduce(not arg);
  end function;

  function nand_reduce (arg : std_logic_vector) return std_ulogic is
  begin
    return or_reduce(not arg);
  end function;

  function nor_reduce (arg : std_logic_vector) return std_ulogic is
  begin
    return not or_reduce(arg);
  end function;

  function xnor_reduce (arg : std_logic_vector) return std_ulogic is
  begin
    return not xor_reduce(arg);
  end function;
end package body;

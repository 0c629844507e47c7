-- Everyday VHDL that GHDL 2.0 turns into bad Verilog: mixed case, names that Verilog reserves,
-- and an arithmetic shift.
library ieee;
use ieee.std_logic_1164.all;

entity Reg is
  port (Input : in std_logic_vector(7 downto 0); output : out std_logic_vector(7 downto 0));
end entity Reg;

architecture rtl of Reg is
begin
  output <= not input;
end architecture rtl;

library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;

entity HABITS is
  port (DataA : in std_logic_vector(7 downto 0); Result : out std_logic_vector(7 downto 0));
end entity HABITS;

architecture rtl of habits is
  signal byte, Wire : std_logic_vector(7 downto 0);
  signal assign     : std_logic_vector(7 downto 0) := x"00";
begin
  byte <= std_logic_vector(shift_right(signed(dataa), 3));
  logic : entity work.reg port map (byte, wire);
  with dataa(1 downto 0) select assign <= wire when "00", byte when "01", DATAA when others;
  result <= assign;
end architecture rtl;

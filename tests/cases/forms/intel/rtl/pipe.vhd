-- Fixed length, in VHDL-93, where `force` is an ordinary name.
library ieee;
use ieee.std_logic_1164.all;
use ieee.std_logic_unsigned.all;
use ieee.std_logic_misc.all;

entity pipe is
  generic (offset : integer := 7);
  port (
    signal Clk, Clk_En, Reset : in std_logic;
    signal DataA, DataB       : in std_logic_vector(31 downto 0);
    signal Result             : out std_logic_vector(31 downto 0)
  );
end pipe;

architecture rtl of pipe is
  signal force : std_logic_vector(31 downto 0);
begin
  process (Clk)
  begin
    if Clk'event and Clk = '1' then
      if Clk_En = '1' then
        force  <= DataA + offset;
        Result <= force(29 downto 0) & nand_reduce(DataB) & xnor_reduce(DataB);
      end if;
    end if;
  end process;
end rtl;

-- Gives twice the 12 bits that were written. It has a chip select, and no read strobe.
library ieee;
use ieee.std_logic_1164.all;

entity doubler is
  port (
    clk, reset_n, chipselect, write_n : in  std_logic;
    writedata                         : in  std_logic_vector(11 downto 0);
    readdata                          : out std_logic_vector(12 downto 0)
  );
end entity;

architecture rtl of doubler is
begin
  process (clk, reset_n)
  begin
    if reset_n = '0' then
      readdata <= (others => '0');
    elsif rising_edge(clk) then
      if chipselect = '1' and write_n = '0' then
        readdata <= writedata & '0';
      end if;
    end if;
  end process;
end architecture;
